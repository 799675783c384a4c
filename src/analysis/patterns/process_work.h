#pragma once

#include "analysis/tables/devices.h"

namespace waitscope::analysis {

// The work of all of one process's streams, to be looked up by time.
class ProcessWork {
public:
    ProcessWork(const Partition& partition, const Launches& launches, ProcessId process);

    const Column<WorkRef>& by_start() const { return by_start_; }
    CallRef launch_of(WorkRef work) const { return launches_.of(work).launch; }
    // These three give the one that ended last, or null.
    WorkRef launched_by(CallRef call) const { return launches_.of(call).launched; }
    WorkRef awaited_by(CallRef call) const { return launches_.of(call).awaited; }
    WorkRef awaited_by(WorkRef work) const { return launches_.of(work).awaited; }

    // Of the work that ends after `from` and by `until`, the last that `accepts`.
    template <class Accepts>
    WorkRef last_to_end(Ticks from, Ticks until, Accepts&& accepts) const {
        constexpr size_t deepest_search = 256;
        const size_t first = ending_after(from);
        const size_t end = ending_after(until);
        for (size_t index = end; index > first && end - index < deepest_search; --index) {
            if (accepts(by_end_[index - 1].work)) {
                return by_end_[index - 1].work;
            }
        }
        return {};
    }

    // When work is next under way, on any stream.
    Ticks first_busy_from(Ticks time) const;

    // By how much work may seem to outlast a call that waited for it. Clocks differ and are
    // rounded, and a copy from pageable memory returns once its last piece is staged.
    Ticks slack_of(const DeviceCall& call) const {
        return std::min((call.leave - call.enter) / 20, ticks_in(1e-3));
    }
    bool blocks_its_launch(WorkRef work) const {
        const DeviceCall& launch = *launch_of(work);
        return work->end <= launch.leave + (work->is_copy() ? slack_of(launch) : 0);
    }
    Ticks ticks_in(double seconds) const { return static_cast<Ticks>(seconds * tick_rate_); }

private:
    struct End {
        Ticks time;
        WorkRef work;
        Ticks earliest_start;  // Of this work and all that ends later.
    };

    size_t ending_after(Ticks time) const;

    const Launches& launches_;
    const Column<WorkRef>& by_start_;
    Column<End> by_end_;
    double tick_rate_;
};

}  // namespace waitscope::analysis
