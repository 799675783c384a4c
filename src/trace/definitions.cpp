#include "trace/definitions.h"

#include <algorithm>
#include <numeric>

namespace waitscope::trace {

Group::Group(std::vector<LocationId> locations, std::vector<ProcessId> processes)
    : locations_(std::move(locations)),
      processes_(std::move(processes)),
      ranks_by_process_(processes_.size()) {
    std::iota(ranks_by_process_.begin(), ranks_by_process_.end(), 0);
    std::stable_sort(ranks_by_process_.begin(), ranks_by_process_.end(),
                     [&](uint32_t a, uint32_t b) { return processes_[a] < processes_[b]; });
}

std::optional<uint32_t> Group::rank_of(ProcessId wanted) const {
    if (process(raw(wanted)) == wanted) {
        return raw(wanted);
    }
    const auto found =
        std::partition_point(ranks_by_process_.begin(), ranks_by_process_.end(),
                             [&](uint32_t rank) { return processes_[rank] < wanted; });
    if (found == ranks_by_process_.end() || processes_[*found] != wanted) {
        return std::nullopt;
    }
    return *found;
}

bool Group::contains(LocationId location) const {
    return std::find(locations_.begin(), locations_.end(), location) != locations_.end();
}

}  // namespace waitscope::trace
