// A call that goes on until a kernel or a copy has ended.

#include <algorithm>

#include "analysis/patterns/devices.h"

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
const DeviceWork* last_before_return(const Launches& launches, const DeviceCall& call,
                                     LocationId stream) {
    const auto may_be_awaited = [&](const DeviceWork& work) {
        return (stream == none<LocationId> || work.place.location == stream) &&
               work.start < call.leave &&
               (work.launch == nullptr || work.launch->enter <= call.enter);
    };
    const Ticks slack = launches.slack_of(call);
    const DeviceWork* last = launches.last_to_end(call.enter, call.leave, may_be_awaited);
    if (last != nullptr && last->end >= call.leave - slack) {
        return last;
    }
    return launches.last_to_end(call.enter, call.leave + slack, may_be_awaited);
}

// A launch blocks while its stream's queue is full, and a staged copy until its turn has come.
const DeviceWork* ahead_in_queue(const Launches& launches, const DeviceCall& call,
                                 const DeviceWork& own) {
    constexpr double longest_launch = 200e-6;
    const DeviceWork* ahead =
        launches.last_to_end(call.enter, call.leave, [&](const DeviceWork& work) {
            return work.place.location == own.place.location && work.launch != &call;
        });
    const bool explains_it = ahead != nullptr &&
                             ahead->end - call.enter > launches.ticks_in(longest_launch) &&
                             4 * (call.leave - ahead->end) <= ahead->end - call.enter;
    return explains_it ? ahead : nullptr;
}

// What the trace says, or else what the times suggest.
const DeviceWork* awaited_work(const Launches& launches, const DeviceCall& call) {
    const DeviceWork* stated = launches.awaited_by(call);
    if (stated != nullptr && stated->end > call.enter) {
        return stated;
    }
    const DeviceWork* own = launches.own_work(call);
    if (own != nullptr && own->end > call.enter && launches.blocks_its_launch(*own)) {
        return own;
    }
    if (call.kind == CallKind::DeviceSync || call.kind == CallKind::BlockingCopy) {
        return last_before_return(launches, call,
                                  own != nullptr ? own->place.location : call.stream);
    }
    return own != nullptr ? ahead_in_queue(launches, call, *own) : nullptr;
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
const DeviceCall& waiting_call(std::span<const DeviceCall> calls, TimeSpan& span) {
    const DeviceCall* chosen = &calls.front();
    Ticks in_callees = 0;
    Ticks counted_until = INT64_MIN;
    for (const DeviceCall& callee : calls.subspan(1)) {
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

class HostWait {
public:
    HostWait(Partition& partition, const DeviceCall& call)
        : partition_(partition), call_(call), thread_(partition[call.place.location]) {}

    // A copy behind a kernel makes two waits.
    void charge(const DeviceWork& last, TimeSpan span) {
        if (span.from > call_.enter) {
            thread_.late_starts[call_.place.point.order] = span.from;
        }
        const DeviceWork* const first = first_to_end_after(last, span.from);
        const DeviceWork* copy = &last;
        while (copy > first && copy->is_copy() && copy[-1].is_copy() && copy->held_by == nullptr) {
            --copy;
        }
        const DeviceWork* before =
            copy->held_by == nullptr && copy > first ? copy - 1 : copy->held_by;
        if (last.is_copy() && before != nullptr && !before->is_copy() && before->end > span.from) {
            const Ticks change = std::min(before->end, span.until);
            add(*before, {span.from, change});
            span.from = change;
        }
        add(last, span);
    }

private:
    const DeviceWork* first_to_end_after(const DeviceWork& last, Ticks time) const {
        const DeviceWork* all = partition_[last.place.location].device.work.data();
        return std::partition_point(all, &last,
                                    [&](const DeviceWork& work) { return work.end <= time; });
    }

    // What the stream did meanwhile is to blame, and what it waited for.
    void add(const DeviceWork& last, TimeSpan span) {
        if (span.length() == 0) {
            return;
        }
        const DeviceWork& first = *first_to_end_after(last, span.from);
        const bool was_held = first.held_by != nullptr && first.held_by->end > span.from;
        const MetricId runtime = thread_.traits_of(call_.place.point).time_metric;
        thread_.add_wait({span.length(), call_.place.point, last.end_place(),
                          wait_in(runtime, last), Wait::Since::Section,
                          raw(was_held ? first.gap.call : first.place.point.call)});
    }

    Partition& partition_;
    const DeviceCall& call_;
    Timeline& thread_;
};

}  // namespace

// Until some work is under way, the call's time is the runtime's own.
bool charge_host_wait(Partition& partition, const Launches& launches,
                      std::span<const DeviceCall> call) {
    const DeviceWork* work = awaited_work(launches, call.front());
    if (work == nullptr) {
        return false;
    }
    TimeSpan span =
        TimeSpan{launches.first_busy_from(call.front().enter), work->end}.within(call.front());
    const DeviceCall& waiter = waiting_call(call, span);
    if (span.length() > 0) {
        HostWait(partition, waiter).charge(*work, span);
    }
    return span.length() > 0;
}

}  // namespace waitscope::analysis
