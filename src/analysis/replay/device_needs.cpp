// A piece of work needs its launch and the work that it follows. A call that synchronises needs the
// work that was launched before it, also if that had ended already.

#include <map>

#include "analysis/patterns/process_work.h"
#include "analysis/replay/needs.h"

namespace waitscope::analysis {
namespace {

using Source = GraphWriter::Source;

Source end_of(WorkRef work) {
    return {NodeRef::call_of(work->end_point()), work->end};
}

// A stream's first piece has no gap to wait in.
void add_work_need(WorkRef work, const Source& source, GraphWriter& writer) {
    if (work.index() == 0) {
        writer.add_need(work->at, source, Gate::at_start);
    } else {
        writer.add_need({work->at.location, work->gap}, source);
    }
}

// Work may start while its launch still runs. It is tied to the call's Enter, which never waits.
void add_launch(const ProcessWork& all_work, WorkRef work, GraphWriter& writer) {
    if (const CallRef call = all_work.launch_of(work)) {
        const Ticks time = all_work.blocks_its_launch(work) ? call->enter : call->leave;
        add_work_need(work, {NodeRef::call_of(call->at), time}, writer);
    }
    if (const WorkRef other = all_work.awaited_by(work);
        other && other->at.location != work->at.location && other->start < work->start) {
        add_work_need(work, end_of(other), writer);
    }
}

// The waits that the times have shown. A stream's rows are in order of its work.
void add_observed(const WaitStates& states, LocationId location, GraphWriter& writer) {
    const Calls& calls = states.scan.calls;
    const Column<DeviceWork>& stream = states.scan.devices.work[location];
    WorkRef work = stream.begin();
    for (const Dependency& row : states.waits.dependencies[location]) {
        const auto source = [&] {
            const bool has_moment = row.moment != Dependency::at_checkpoint;
            return Source{NodeRef::call_of(row.cause),
                          has_moment ? row.moment : calls.at(row.cause).enter};
        };
        if (stream.empty() && row.kind == Dependency::Kind::Device) {
            writer.add_need({location, row.point}, source());
        } else if (!stream.empty() && row.kind == Dependency::Kind::Origin &&
                   !states.scan.devices.work[row.cause.location].empty()) {
            work = std::find_if(work, stream.end(), [&](const DeviceWork& each) {
                return each.at.point.call >= row.point.call;
            });
            add_work_need(work, source(), writer);
        }
    }
}

// If the trace does not say what a call is for, it is for all work that the call has outlasted.
void add_synchronisations(const Partition& partition, const WaitStates& states,
                          const ProcessWork& all_work, LocationId thread, GraphWriter& writer) {
    const Column<DeviceCall>& calls = states.scan.devices.calls[thread];
    std::map<LocationId, WorkRef> last_launched;  // Since the last call that waited for them.
    for (CallRef call = calls.begin(); call != calls.end(); ++call) {
        const WorkRef own = all_work.launched_by(call);
        const WorkRef stated = all_work.awaited_by(call);
        if (own && all_work.blocks_its_launch(own) && own->is_copy()) {
            writer.add_need(call->at, end_of(own));
        } else if (own && partition.is_stream(own->at.location)) {
            last_launched[own->at.location] = own;
        }
        if (stated) {
            writer.add_need(call->at, end_of(stated));
        } else if (call->kind == CallKind::DeviceSync) {
            std::erase_if(last_launched, [&](const auto& entry) {
                const auto& [stream, work] = entry;
                const bool is_awaited =
                    work->end <= call->leave &&
                    (call->stream == none<LocationId> || call->stream == stream);
                if (is_awaited) {
                    writer.add_need(call->at, end_of(work));
                }
                return is_awaited;
            });
        }
    }
}

}  // namespace

void add_device_needs(const Partition& partition, const WaitStates& states, GraphParts& parts) {
    if (!states.follows_devices) {
        return;
    }
    partition.for_each_process([&](ProcessId process) {
        const ProcessWork all_work(partition, states.launches, process);
        for (const LocationId location : partition.locations_of(process)) {
            GraphWriter writer(parts, location);
            const Column<DeviceWork>& stream = states.scan.devices.work[location];
            for (WorkRef work = stream.begin(); work != stream.end(); ++work) {
                add_launch(all_work, work, writer);
            }
            add_observed(states, location, writer);
            add_synchronisations(partition, states, all_work, location, writer);
            writer.flush();
        }
    });
    add_needs_of_groups(
        partition, states.scan.calls, parts, [&](LocationId location, const AddMember& add) {
            for (const Dependency& row : states.waits.dependencies[location]) {
                if (partition.is_stream(location) && row.kind == Dependency::Kind::Device) {
                    add(row.point, row.cause);
                }
            }
        });
}

}  // namespace waitscope::analysis
