#include "analysis/causes/impact.h"

#include <algorithm>
#include <cmath>

namespace waitscope::analysis {
namespace {

// Fixed point, so that sums over locations cancel exactly and come out the same in any order.
// It is unsigned only so that a corrupt trace wraps around.
using Fixed = unsigned __int128;
constexpr double fixed_one = 0x1p44;

Fixed to_fixed(double value) {
    return static_cast<Fixed>(
        static_cast<__int128>(std::clamp(value * fixed_one, -0x1p120, 0x1p120)));
}

double from_fixed(Fixed value) {
    return static_cast<double>(static_cast<__int128>(value)) / fixed_one;
}

// A location's profile: `logged` as the critical path sees it, `working` without any waiting.
struct Busy {
    Busy(const CallTable& calls, const Column<Wait>& waits, const Ledger& ledger)
        : logged(calls.paths.size()), working(calls.paths.size()) {
        for (const LocalPathId path : calls.paths.ids()) {
            logged[path] = calls.paths[path].time_logged;
            const Ticks time = calls.paths[path].traits.time_metric == "omp_ordered"_metric
                                   ? 0
                                   : calls.paths[path].time;
            working[path] = time - static_cast<Ticks>(management_time(calls, path, ledger));
        }
        for (const Wait& wait : waits) {
            const LocalPathId path = calls.at(wait.point).path;
            logged[path] = std::max<Ticks>(0, logged[path] - wait.duration);
            working[path] = std::max<Ticks>(0, working[path] - wait.duration);
        }
    }

    IdVector<LocalPathId, Ticks> logged;
    IdVector<LocalPathId, Ticks> working;
};

// A location spends the time that the critical path has over it on waiting. That is shared among
// the call paths by how far it falls short in each (`all`), or among those it never runs
// (`absent`).
struct Weights {
    Fixed all = 0;
    Fixed absent = 0;
};

struct PathTotals {
    Fixed present = 0;  // What the locations that run the path take off the shares above.
    Fixed present_absent = 0;
    Fixed working = 0;

    void operator+=(const PathTotals& other) {
        present += other.present;
        present_absent += other.present_absent;
        working += other.working;
    }
};

class Impact {
public:
    Impact(const Partition& partition, const Calls& calls,
           const ByLocation<CriticalTimes>& critical, Ledgers& ledgers)
        : partition_(partition),
          calls_(calls),
          critical_(critical),
          ledgers_(ledgers),
          on_path_(calls.tree.size()),
          totals_(calls.tree.size()) {
        for (const LocationId location : partition.locations()) {
            for (const LocalPathId path : critical[location].ids()) {
                on_path_[raw(calls[location].global_paths[path])] +=
                    static_cast<double>(critical[location][path]);
            }
        }
        on_path_ = partition.exchange().sum_each(on_path_);
        for (const double time : on_path_) {
            length_ += time;
        }
    }

    void charge(const ByLocation<std::optional<Busy>>& busy) {
        ByLocation<Weights> weights(partition_);
        partition_.for_each_location([&](LocationId location) {
            if (partition_.is_thread(location)) {
                weights[location] =
                    charge_activities(calls_[location], *busy[location], ledgers_[location]);
            }
        });
        std::vector<Fixed> sums(3);
        for (const LocationId location : partition_.locations()) {
            if (busy[location]) {
                add_to_totals(calls_[location], *busy[location], weights[location]);
                sums = {sums[0] + weights[location].all, sums[1] + weights[location].absent,
                        sums[2] + (partition_.is_thread(location) ? 1 : 0)};
            }
        }
        sums = partition_.exchange().sum_each(sums);
        totals_ = partition_.exchange().sum_each(totals_);
        partition_.for_each_location([&](LocationId location) {
            // Work on streams could be shared among the devices, and other work among the threads.
            const auto peers = static_cast<double>(
                partition_.is_stream(location) ? partition_.definitions().devices.size() : sums[2]);
            charge_imbalance(calls_[location], critical_[location], {sums[0], sums[1]}, peers,
                             ledgers_[location]);
        });
    }

private:
    Weights charge_activities(const CallTable& calls, const Busy& busy, Ledger& ledger) const {
        double own = 0;
        double shared = 0;
        double on_own_paths = 0;
        for (const LocalPathId path : calls.paths.ids()) {
            const CallPathId global = calls.global_paths[path];
            const auto time = static_cast<double>(busy.logged[path]);
            const double critical = std::min(time, on_path_[raw(global)]);
            ledger.charge_once("critical_path_activities"_metric, global, critical);
            ledger.charge_once("non_critical_path_activities"_metric, global, time - critical);
            own += time;
            shared += critical;
            on_own_paths += time > 0 ? on_path_[raw(global)] : 0;
        }
        const auto ratio = [](double over, double short_by) {
            return short_by > 0 ? to_fixed(over / short_by) : 0;
        };
        return {ratio(length_ - own, length_ - shared),
                ratio(length_ - (own + on_own_paths - shared), length_ - on_own_paths)};
    }

    void add_to_totals(const CallTable& calls, const Busy& busy, const Weights& weights) {
        for (const LocalPathId path : calls.paths.ids()) {
            const uint32_t global = raw(calls.global_paths[path]);
            const auto critical = static_cast<uint64_t>(std::min(on_path_[global], 0x1p62));
            const auto time = static_cast<uint64_t>(busy.logged[path]);
            totals_[global] +=
                {weights.all * std::min(critical, time), time > 0 ? weights.absent : 0,
                 static_cast<Fixed>(std::max<Ticks>(0, busy.working[path]))};
        }
    }

    void charge_imbalance(const CallTable& calls, const CriticalTimes& own, const Weights& sums,
                          double peers, Ledger& ledger) const {
        for (const LocalPathId path : own.ids()) {
            if (own[path] <= 0) {
                continue;
            }
            const CallPathId global = calls.global_paths[path];
            const PathTotals& totals = totals_[raw(global)];
            const double critical = on_path_[raw(global)];
            const auto whole = static_cast<uint64_t>(std::min(critical, 0x1p62));
            const auto share = [&](double amount) {
                return std::max(0.0, amount * static_cast<double>(own[path]) / critical);
            };
            const double impact = share(from_fixed(sums.all * whole - totals.present));
            const double between = share(from_fixed((sums.absent - totals.present_absent) * whole));

            ledger.charge_once("critical_path"_metric, global, static_cast<double>(own[path]));
            ledger.charge_once("critical_path_imbalance"_metric, global,
                               share(critical - static_cast<double>(totals.working) / peers));
            ledger.charge_once("critical_imbalance_impact"_metric, global, impact);
            ledger.charge_once("inter_partition_imbalance"_metric, global, between);
            ledger.charge_once("intra_partition_imbalance"_metric, global,
                               std::max(0.0, impact - between));
        }
    }

    const Partition& partition_;
    const Calls& calls_;
    const ByLocation<CriticalTimes>& critical_;
    Ledgers& ledgers_;
    std::vector<double> on_path_;
    double length_ = 0;
    std::vector<PathTotals> totals_;
};

}  // namespace

void charge_critical_path(const Partition& partition, const Locations& locations,
                          const Calls& calls, const Table<Wait>& waits,
                          const ByLocation<CriticalTimes>& critical, Ledgers& ledgers) {
    ByLocation<std::optional<Busy>> busy(partition);
    partition.for_each_location([&](LocationId location) {
        if (!partition.is_thread(location) && !partition.is_stream(location)) {
            return;
        }
        Busy& own = busy[location].emplace(calls[location], waits[location], ledgers[location]);
        // To Scalasca a Pthread is a location on which nothing happens.
        if (locations[location].is_pthread && !partition.finds_all()) {
            std::fill(own.logged.begin(), own.logged.end(), 0);
        }
    });
    Impact(partition, calls, critical, ledgers).charge(busy);
}

}  // namespace waitscope::analysis
