#include "analysis/summary/imbalance.h"

#include <algorithm>

namespace waitscope::analysis {
namespace {

struct PathTotal {
    double time = 0;
    uint64_t visitors = 0;
    uint64_t threaded_visitors = 0;

    void operator+=(const PathTotal& other) {
        time += other.time;
        visitors += other.visitors;
        threaded_visitors += other.threaded_visitors;
    }
};

// Calls visit(global path, path, ticks) where the location has computed.
template <class Visit>
void for_each_computation(const CallTable& calls, const Ledger& ledger, Visit&& visit) {
    for (const LocalPathId id : calls.paths.ids()) {
        const LocalPath& path = calls.paths[id];
        if (path.visits > 0 && path.traits.time_metric == "comp"_metric) {
            visit(calls.global_paths[id], path,
                  static_cast<double>(path.time) - management_time(calls, id, ledger));
        }
    }
}

class Imbalance {
public:
    Imbalance(const Partition& partition, const Calls& calls, const Ledgers& ledgers)
        : partition_(partition), totals_(calls.tree.size()) {
        for (const LocationId location : partition.locations()) {
            for_each_computation(calls[location], ledgers[location],
                                 [&](CallPathId global, const LocalPath& path, double time) {
                                     const bool is_threaded =
                                         path.is_threaded || !is_first(location);
                                     totals_[raw(global)] += {time, 1, is_threaded ? 1U : 0U};
                                 });
        }
        totals_ = partition.exchange().sum_each(totals_);
        for (const trace::Location& location : partition.definitions().locations) {
            threads_ += location.kind == trace::LocationKind::Thread ? 1 : 0;
            processes_ +=
                location.kind == trace::LocationKind::Thread && location.thread == 0 ? 1 : 0;
        }
        find_bypassed();
    }

    bool leaves_out_bypasses() const { return leaves_out_bypasses_; }

    void charge(LocationId location, const CallTable& calls, Ledger& ledger) const {
        std::vector<CallPathId> visited;
        for_each_computation(
            calls, ledger, [&](CallPathId global, const LocalPath& /*path*/, double time) {
                const PathTotal& total = totals_[raw(global)];
                const double excess = time - mean_of(total);
                const MetricId above = total.visitors == 1 ? "imbalance_above_single"_metric
                                                           : "imbalance_above"_metric;
                ledger.charge_once(excess > 0 ? above : "imbalance_below"_metric, global,
                                   std::abs(excess));
                if (!bypassed_.empty()) {
                    visited.push_back(global);
                }
            });
        std::sort(visited.begin(), visited.end());
        for (const CallPathId path : bypassed_) {
            const PathTotal& total = totals_[raw(path)];
            const bool could_visit = total.threaded_visitors > 0 || is_first(location);
            if (could_visit && !std::binary_search(visited.begin(), visited.end(), path)) {
                ledger.charge_once(total.visitors == 1 ? "imbalance_below_singularity"_metric
                                                       : "imbalance_below_bypass"_metric,
                                   path, mean_of(total));
            }
        }
    }

private:
    bool is_first(LocationId location) const {
        return partition_.definitions().locations[location].thread == 0;
    }
    uint64_t peers_of(const PathTotal& total) const {
        return total.threaded_visitors > 0 ? threads_ : processes_;
    }
    double mean_of(const PathTotal& total) const {
        return total.time / static_cast<double>(peers_of(total));
    }

    // If each location has call paths of its own, these cells would be locations squared.
    void find_bypassed() {
        uint64_t visits = 0;
        uint64_t bypasses = 0;
        for (size_t path = 0; path < totals_.size(); ++path) {
            const PathTotal& total = totals_[path];
            visits += total.visitors;
            if (total.time > 0 && total.visitors < peers_of(total)) {
                bypassed_.push_back(id_at<CallPathId>(path));
                bypasses += peers_of(total) - total.visitors;
            }
        }
        leaves_out_bypasses_ = bypasses > 8 * visits + 2'000'000;
        if (leaves_out_bypasses_) {
            bypassed_.clear();
        }
    }

    const Partition& partition_;
    std::vector<PathTotal> totals_;
    uint64_t threads_ = 0;
    uint64_t processes_ = 0;
    std::vector<CallPathId> bypassed_;
    bool leaves_out_bypasses_ = false;
};

}  // namespace

void charge_imbalance(const Partition& partition, const Calls& calls, Ledgers& ledgers,
                      ProblemTable& problems) {
    const Imbalance imbalance(partition, calls, ledgers);
    partition.for_each_location([&](LocationId location) {
        if (partition.is_thread(location)) {
            imbalance.charge(location, calls[location], ledgers[location]);
        }
        if (imbalance.leaves_out_bypasses() && location == LocationId{}) {
            problems[location].add(
                ProblemKind::MetricLeftOut,
                "imbalance_below_bypass, since most locations lack most call paths");
        }
    });
}

}  // namespace waitscope::analysis
