#pragma once

#include <vector>

#include "analysis/tables/calls.h"
#include "base/flat_map.h"

namespace waitscope::analysis {

// Whether it is charged in ticks.
constexpr bool is_time(MetricId metric) {
    return raw(metric) < profile::built_in_metric_count &&
           profile::spec_of(metric).unit == profile::Unit::Seconds;
}

// What has been charged to one location, in ticks, counts or bytes. Whole numbers add up exactly
// in a double, in any order, up to 2^53: a month of a 3 GHz clock.
template <TypedId PathId>
class BasicLedger {
public:
    template <class Number>
    void charge(MetricId metric, PathId path, Number amount) {
        if (amount != 0 && (takes_counts_ || is_time(metric))) {
            amounts_[{raw(metric), path}] += static_cast<double>(amount);
        }
    }

    // Outside a window, times are clipped to nothing, and all else must be dropped.
    void set_takes_counts(bool takes_counts) { takes_counts_ = takes_counts; }

    // Quicker, for a metric that is charged to each path just once. `amount` does not see it.
    void charge_once(MetricId metric, PathId path, double amount) {
        if (amount != 0) {
            singles_.push_back({{raw(metric), path}, amount});
        }
    }

    double amount(MetricId metric, PathId path) const {
        const double* found = amounts_.find({raw(metric), path});
        return found == nullptr ? 0 : *found;
    }

    // Calls visit(metric, path, amount) in no particular order.
    template <class Visit>
    void for_each(Visit&& visit) const {
        amounts_.for_each([&](const Key& key, double amount) {
            visit(id_at<MetricId>(key.metric), key.path, amount);
        });
        for (const auto& [key, amount] : singles_) {
            visit(id_at<MetricId>(key.metric), key.path, amount);
        }
    }

private:
    struct Key {
        uint32_t metric;
        PathId path;

        bool operator==(const Key&) const = default;
    };

    FlatMap<Key, double> amounts_;
    std::vector<std::pair<Key, double>> singles_;
    bool takes_counts_ = true;
};

using Ledger = BasicLedger<CallPathId>;

// The profile in the making. Passes only add to it.
using Ledgers = ByLocation<Ledger>;

// The part of a parallel region's own time that goes into forking and joining it.
inline double management_time(const CallTable& calls, LocalPathId path, const Ledger& ledger) {
    return calls.paths[path].is_threaded
               ? ledger.amount("omp_management"_metric, calls.global_paths[path])
               : 0;
}

}  // namespace waitscope::analysis
