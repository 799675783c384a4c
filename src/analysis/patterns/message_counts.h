#pragma once

#include "analysis/ledger.h"
#include "analysis/tables/calls.h"

namespace waitscope::analysis {

// Counts a location's messages by call path in an array, which is several times quicker than the
// ledger.
class MessageCounts {
public:
    explicit MessageCounts(const CallTable& calls) : calls_(calls), by_path_(calls.paths.size()) {}

    void add(LocalPoint point, uint64_t bytes) {
        if (calls_.is_left_out(point.call)) {
            return;
        }
        Counts& counts = by_path_[calls_.at(point).path];
        ++(bytes > 0 ? counts.with_data : counts.empty);
        counts.bytes += bytes;
    }

    void charge(Ledger& ledger, MetricId with_data, MetricId empty, MetricId bytes) const {
        for (const LocalPathId path : by_path_.ids()) {
            const CallPathId global = calls_.global_paths[path];
            ledger.charge(with_data, global, by_path_[path].with_data);
            ledger.charge(empty, global, by_path_[path].empty);
            ledger.charge(bytes, global, by_path_[path].bytes);
        }
    }

private:
    struct Counts {
        uint64_t with_data = 0;
        uint64_t empty = 0;
        uint64_t bytes = 0;
    };

    const CallTable& calls_;
    IdVector<LocalPathId, Counts> by_path_;
};

}  // namespace waitscope::analysis
