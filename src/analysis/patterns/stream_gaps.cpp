// Why a stream was idle: its work was not launched yet, or had to wait for another stream's.

#include <algorithm>
#include <map>

#include "analysis/patterns/devices.h"
#include "analysis/patterns/process_work.h"
#include "base/text.h"

namespace waitscope::analysis {
namespace {

constexpr Ticks never = INT64_MIN / 2;

// A launch is done when its call returns or its work starts. One that blocks is done at once.
struct Launched {
    Launched(const ProcessWork& all_work, WorkRef work) {
        const CallRef call = all_work.launch_of(work);
        if (!call) {
            return;
        }
        const bool blocks = all_work.blocks_its_launch(work);
        const SyncPoint after{call->at.location, call->after};
        time = std::min(blocks ? call->enter : call->leave, work->start);
        cause = blocks ? call->at : after;
        origin =
            work->start < call->leave
                ? Dependency{Dependency::Kind::Origin, work->beginning(), call->at, work->start}
                : Dependency{Dependency::Kind::Origin, work->beginning(), after};
    }

    Ticks time = never;
    SyncPoint cause{};
    Dependency origin{};
};

// The last checkpoint by `time`, but past a call to a device that lasts beyond it: the host's wait
// for the work that has just ended is not why the next was late.
CallId checkpoint_at(const CallTable& calls, Ticks time, CallId latest) {
    const auto first = calls.synchronising.begin();
    const auto end = first + raw(latest);
    auto call =
        std::partition_point(first, end, [&](const Call& each) { return each.enter <= time; });
    if (call == first) {
        return none<CallId>;
    }
    const Call& current = *--call;
    if (is_device_call(calls.paths[current.path].traits.kind) && current.leave > time) {
        call = std::partition_point(call + 1, end,
                                    [&](const Call& each) { return each.enter < current.leave; });
    }
    return id_at<CallId>(call.index());
}

// Work may have been launched meanwhile.
bool was_paused(const CallTable& calls, CallInterval interval) {
    bool is_paused = false;
    calls.for_each_time(interval, [&](LocalPathId path, Ticks /*time*/) {
        is_paused = is_paused || calls.paths[path].traits.nature == Nature::Pause;
    });
    return is_paused;
}

// Of the process's work that started before some piece.
struct EarlierWork {
    std::optional<Ticks> device_free_from;
    WorkRef last_of_stream;  // On any of its lanes.
};

// The time before one piece of work.
class Gap {
public:
    Gap(const Locations& locations, const Calls& calls, const ProcessWork& all_work, WorkRef work,
        StreamGaps& found)
        : locations_(locations),
          calls_(calls),
          all_work_(all_work),
          work_(work),
          stream_(work->at.location),
          found_(found),
          is_first_(work.index() == 0),
          free_from_(is_first_ ? never : work[-1].end),
          launched_(all_work, work),
          ready_(std::max(free_from_, launched_.time)) {}

    void explain(const EarlierWork& earlier) {
        const Ticks all_idle_from =
            std::max(earlier.device_free_from.value_or(launched_.time), free_from_);
        if (!is_first_) {
            add("device_unfed"_metric, free_from_, std::min(all_idle_from, launched_.time),
                launched_.cause);
        }
        if (all_idle_from < launched_.time && !spans_a_pause(all_idle_from)) {
            add("device_late_launch"_metric, all_idle_from, launched_.time, launched_.cause);
        }
        if (const WorkRef other = stated_holder()) {
            hold("device_stream_wait"_metric, other);
        } else if (follows(earlier.last_of_stream)) {
            hold("device_unfed"_metric, earlier.last_of_stream);
        } else if (const WorkRef likely = likely_holder()) {
            hold("device_stream_wait"_metric, likely);
        } else if (launched_.time > free_from_) {
            found_.waits.dependencies[stream_].push_back(launched_.origin);
        }
    }

private:
    bool spans_a_pause(Ticks from) const {
        const LocationId thread = launched_.cause.location;
        const CallId launch = launched_.cause.point.call;
        return locations_[thread].gaps > 0 &&
               was_paused(calls_[thread], {checkpoint_at(calls_[thread], from, launch), launch});
    }

    bool is_elsewhere(WorkRef other) const {
        return other->at.location != stream_ && other->start < work_->start;
    }

    WorkRef stated_holder() const {
        const WorkRef stated = ready_ == never ? WorkRef() : all_work_.awaited_by(work_);
        return stated && is_elsewhere(stated) && stated->end > ready_ ? stated : WorkRef();
    }

    bool ends_with_the_gap(WorkRef other) const {
        constexpr double longest_latency = 20e-6;
        const Ticks held = std::min(other->end, work_->start) - ready_;
        return held > all_work_.ticks_in(longest_latency) &&
               4 * std::abs(work_->start - other->end) <= held;
    }

    // Work that overlaps its stream's previous piece is on another lane, but still came after it.
    bool follows(WorkRef previous) const {
        return ready_ != never && previous && is_elsewhere(previous) && previous->end > ready_ &&
               (launched_.time <= previous->start || ends_with_the_gap(previous));
    }

    // The work that ends just before a long gap does. Without the launch, that gap may as well be
    // the host's doing.
    WorkRef likely_holder() const {
        if (!all_work_.launch_of(work_)) {
            return {};
        }
        const WorkRef last = all_work_.last_to_end(
            ready_, work_->start, [&](WorkRef other) { return is_elsewhere(other); });
        return last && ends_with_the_gap(last) ? last : WorkRef();
    }

    void hold(MetricId metric, WorkRef other) {
        found_.holders[stream_][work_.index()] = other;
        add(metric, ready_, std::min(other->end, work_->start), other->end_point());
        found_.waits.dependencies[stream_].push_back(
            other->end <= work_->start
                ? Dependency{Dependency::Kind::Origin, work_->beginning(), other->end_point()}
                : Dependency{Dependency::Kind::Origin, work_->beginning(), other->at,
                             work_->start});
    }

    // All that the cause did meanwhile is to blame.
    void add(MetricId metric, Ticks from, Ticks until, const SyncPoint& cause) {
        if (until <= from) {
            return;
        }
        if (is_first_) {
            found_.waiting_since[stream_] =
                std::min(from, found_.waiting_since[stream_].value_or(from));
        }
        Wait wait{until - from, work_->gap, cause, metric, Wait::Since::Section};
        wait.detail = raw(checkpoint_at(calls_[cause.location], from, cause.point.call));
        wait.instance = metric == "device_unfed"_metric ? 0 : wait.duration;
        found_.waits.waits[stream_].push_back(wait);
    }

    const Locations& locations_;
    const Calls& calls_;
    const ProcessWork& all_work_;
    const WorkRef work_;
    const LocationId stream_;
    StreamGaps& found_;
    const bool is_first_;
    const Ticks free_from_;
    const Launched launched_;
    const Ticks ready_;
};

// A stream's further lanes come right after its first.
std::map<LocationId, LocationId> first_lanes(const Partition& partition, ProcessId process) {
    std::map<LocationId, LocationId> firsts;
    LocationId first = none<LocationId>;
    for (const LocationId location : partition.locations_of(process)) {
        if (!contains(partition.definitions().locations[location].name, trace::lane_infix)) {
            first = location;
        }
        firsts[location] = first;
    }
    return firsts;
}

}  // namespace

StreamGaps find_stream_gaps(const Partition& partition, const Locations& locations,
                            const Calls& calls, const DeviceTables& devices,
                            const Launches& launches) {
    StreamGaps found{WaitTables(partition), Table<WorkRef>(partition),
                     ByLocation<std::optional<Ticks>>(partition)};
    partition.for_each_process([&](ProcessId process) {
        const std::map<LocationId, LocationId> streams = first_lanes(partition, process);
        const ProcessWork all_work(partition, launches, process);
        std::map<trace::DeviceId, std::optional<Ticks>> free_from;
        std::map<LocationId, WorkRef> last_of;
        for (const WorkRef work : all_work.by_start()) {
            const LocationId lane = work->at.location;
            found.holders[lane].grow_to(devices.work[lane].size());
            std::optional<Ticks>& device =
                free_from[partition.definitions().locations[lane].device];
            Gap(locations, calls, all_work, work, found)
                .explain({device, std::exchange(last_of[streams.at(lane)], work)});
            device = std::max(device.value_or(work->end), work->end);
        }
    });
    return found;
}

Calls with_first_gaps(const Partition& partition, Calls calls, const DeviceTables& devices,
                      const StreamGaps& gaps) {
    for (const LocationId stream : partition.locations()) {
        if (const std::optional<Ticks> since = gaps.waiting_since[stream]) {
            Call& gap = calls[stream].synchronising[devices.work[stream].front().gap.call];
            calls[stream].paths[gap.path].time += std::max<Ticks>(0, gap.enter - *since);
            gap.enter = std::min(gap.enter, *since);
        }
    }
    return calls;
}

}  // namespace waitscope::analysis
