#include "analysis/patterns/process_work.h"

namespace waitscope::analysis {

ProcessWork::ProcessWork(const Partition& partition, const Launches& launches, ProcessId process)
    : launches_(launches),
      by_start_(launches.by_start[partition.locations_of(process).first]),
      by_end_(partition.store()),
      tick_rate_(1 / partition.definitions().seconds(1)) {
    for (const WorkRef work : by_start_) {
        by_end_.push_back({work->end, work, work->start});
    }
    store::sort(by_end_, [](const End& a, const End& b) { return a.time < b.time; });
    Ticks earliest = INT64_MAX;
    for (size_t index = by_end_.size(); index-- > 0;) {
        earliest = by_end_[index].earliest_start =
            std::min(earliest, by_end_[index].earliest_start);
    }
}

size_t ProcessWork::ending_after(Ticks time) const {
    return std::partition_point(by_end_.begin(), by_end_.end(),
                                [&](const End& end) { return end.time <= time; })
        .index();
}

Ticks ProcessWork::first_busy_from(Ticks time) const {
    const size_t next = ending_after(time);
    return next < by_end_.size() ? std::max(time, by_end_[next].earliest_start) : INT64_MAX;
}

}  // namespace waitscope::analysis
