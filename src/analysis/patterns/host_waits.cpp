// A call that goes on until a kernel or a copy has ended.

#include <algorithm>

#include "analysis/patterns/devices.h"
#include "analysis/patterns/process_work.h"

namespace waitscope::analysis {
namespace {

struct TimeSpan {
    Ticks from;
    Ticks until;

    Ticks length() const { return std::max<Ticks>(0, until - from); }
    TimeSpan within(const DeviceCall& call) const {
        return {std::max(from, call.enter), std::min(until, call.leave)};
    }
};

// Work that ends just after the call counts only if none ends just before.
WorkRef last_before_return(const ProcessWork& all_work, const DeviceCall& call, LocationId stream) {
    const auto may_be_awaited = [&](WorkRef work) {
        const CallRef launch = all_work.launch_of(work);
        return (stream == none<LocationId> || work->at.location == stream) &&
               work->start < call.leave && (!launch || launch->enter <= call.enter);
    };
    const Ticks slack = all_work.slack_of(call);
    const WorkRef last = all_work.last_to_end(call.enter, call.leave, may_be_awaited);
    if (last && last->end >= call.leave - slack) {
        return last;
    }
    return all_work.last_to_end(call.enter, call.leave + slack, may_be_awaited);
}

// A launch blocks while its stream's queue is full, and a staged copy until its turn has come.
WorkRef ahead_in_queue(const ProcessWork& all_work, CallRef call, LocationId stream) {
    constexpr double longest_launch = 200e-6;
    const WorkRef ahead = all_work.last_to_end(call->enter, call->leave, [&](WorkRef work) {
        return work->at.location == stream && all_work.launch_of(work) != call;
    });
    const bool explains_it = ahead &&
                             ahead->end - call->enter > all_work.ticks_in(longest_launch) &&
                             4 * (call->leave - ahead->end) <= ahead->end - call->enter;
    return explains_it ? ahead : WorkRef();
}

// What the trace says, or else what the times suggest.
WorkRef awaited_work(const ProcessWork& all_work, CallRef call) {
    const WorkRef stated = all_work.awaited_by(call);
    if (stated && stated->end > call->enter) {
        return stated;
    }
    const WorkRef own = all_work.launched_by(call);
    if (own && own->end > call->enter && all_work.blocks_its_launch(own)) {
        return own;
    }
    if (call->kind == CallKind::DeviceSync || call->kind == CallKind::BlockingCopy) {
        return last_before_return(all_work, *call, own ? own->at.location : call->stream);
    }
    return own ? ahead_in_queue(all_work, call, own->at.location) : WorkRef();
}

MetricId wait_in(MetricId runtime, const DeviceWork& work) {
    if (runtime == "opencl_time"_metric) {
        return work.is_copy() ? "opencl_copy_wait"_metric : "opencl_kernel_wait"_metric;
    }
    if (runtime == "hip_time"_metric) {
        return work.is_copy() ? "hip_copy_wait"_metric : "hip_kernel_wait"_metric;
    }
    return work.is_copy() ? "cuda_copy_wait"_metric : "cuda_kernel_wait"_metric;
}

// A wait is part of a call's own time, so it goes to the callee that has most of it, if any.
const DeviceCall& waiting_call(Rows<DeviceCall> calls, TimeSpan& span) {
    const DeviceCall* chosen = &calls.front();
    Ticks in_callees = 0;
    Ticks counted_until = INT64_MIN;
    for (const DeviceCall& callee : Rows<DeviceCall>{calls.first + 1, calls.last}) {
        const TimeSpan part = span.within(callee);
        if (callee.enter < counted_until) {
            continue;
        }
        if (2 * part.length() > span.length()) {
            chosen = &callee;
            span = part;
            in_callees = 0;
        } else {
            in_callees += part.length();
            counted_until = callee.leave;
        }
    }
    span.from += in_callees;
    return *chosen;
}

WorkRef first_to_end_after(WorkRef last, Ticks time) {
    return std::partition_point(last - static_cast<ptrdiff_t>(last.index()), last,
                                [&](const DeviceWork& work) { return work.end <= time; });
}

// Finds the waits of one process's threads.
class HostWaits {
public:
    HostWaits(const Calls& calls, const ProcessWork& all_work, const Table<WorkRef>& holders,
              WaitTables& found)
        : calls_(calls), all_work_(all_work), holders_(holders), found_(found) {}

    // Of calls within each other only one waits: the outermost that is known to.
    void search(const Column<DeviceCall>& calls) {
        for (CallRef call = calls.begin(); call != calls.end();) {
            const CallRef after_nested =
                std::find_if(call + 1, calls.end(), [&](const DeviceCall& other) {
                    return !other.is_nested || other.at.point.order >= call->after.order;
                });
            call = find_wait({call, after_nested}) ? after_nested : call + 1;
        }
    }

private:
    WorkRef holder_of(WorkRef work) const { return holders_[work->at.location][work.index()]; }

    // The first call has the others nested in it. Until some work is under way, its time is the
    // runtime's own.
    bool find_wait(Rows<DeviceCall> calls) {
        const WorkRef work = awaited_work(all_work_, calls.first);
        if (!work) {
            return false;
        }
        TimeSpan span = TimeSpan{all_work_.first_busy_from(calls.front().enter), work->end}.within(
            calls.front());
        const DeviceCall& waiter = waiting_call(calls, span);
        if (span.length() > 0) {
            split_and_add(waiter, work, span);
        }
        return span.length() > 0;
    }

    // A copy behind a kernel makes two waits.
    void split_and_add(const DeviceCall& call, WorkRef last, TimeSpan span) {
        const Ticks start = span.from;
        const WorkRef first = first_to_end_after(last, span.from);
        WorkRef copy = last;
        while (copy > first && copy->is_copy() && copy[-1].is_copy() && !holder_of(copy)) {
            --copy;
        }
        const WorkRef before = !holder_of(copy) && copy > first ? copy - 1 : holder_of(copy);
        if (last->is_copy() && before && !before->is_copy() && before->end > span.from) {
            const Ticks change = std::min(before->end, span.until);
            add(call, before, {span.from, change}, start);
            span.from = change;
        }
        add(call, last, span, start);
    }

    // What the stream did meanwhile is to blame, and what it waited for.
    void add(const DeviceCall& call, WorkRef last, TimeSpan span, Ticks start) {
        const WorkRef first = first_to_end_after(last, span.from);
        const bool was_held = holder_of(first) && holder_of(first)->end > span.from;
        found_.add(call.at.location, Dependency::Kind::Device,
                   {.duration = span.length(),
                    .point = call.at.point,
                    .cause = last->end_point(),
                    .metric = wait_in(calls_.traits_of(call.at).time_metric, *last),
                    .since = Wait::Since::Section,
                    .detail = raw(was_held ? first->gap.call : first->at.point.call),
                    .start = start});
    }

    const Calls& calls_;
    const ProcessWork& all_work_;
    const Table<WorkRef>& holders_;
    WaitTables& found_;
};

}  // namespace

WaitTables find_host_waits(const Partition& partition, const Calls& calls,
                           const DeviceTables& devices, const Launches& launches,
                           const Table<WorkRef>& holders) {
    WaitTables found(partition);
    partition.for_each_process([&](ProcessId process) {
        const ProcessWork all_work(partition, launches, process);
        HostWaits waits(calls, all_work, holders, found);
        for (const LocationId thread : partition.locations_of(process)) {
            waits.search(devices.calls[thread]);
        }
    });
    return found;
}

}  // namespace waitscope::analysis
