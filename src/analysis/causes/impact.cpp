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
    explicit Busy(const Timeline& timeline)
        : logged(timeline.paths.size()), working(timeline.paths.size()) {
        for (const LocalPathId path : timeline.paths.ids()) {
            logged[path] = timeline.paths[path].time_logged;
            working[path] = timeline.paths[path].traits.time_metric == "omp_ordered"_metric
                                ? 0
                                : timeline.paths[path].time;
            if (timeline.paths[path].is_threaded) {
                working[path] -= static_cast<Ticks>(
                    timeline.ledger.amount("omp_management"_metric, timeline.global_paths[path]));
            }
        }
        for (const Wait& wait : timeline.waits) {
            const LocalPathId path = timeline.calls[wait.point.call].path;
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
    Impact(Partition& partition, const std::vector<CriticalTimes>& critical, size_t call_paths)
        : partition_(partition), critical_(critical), on_path_(call_paths), totals_(call_paths) {
        for (size_t index = 0; index < critical.size(); ++index) {
            for (const LocalPathId path : critical[index].ids()) {
                on_path_[raw(partition.timelines()[index].global_paths[path])] +=
                    static_cast<double>(critical[index][path]);
            }
        }
        on_path_ = partition.exchange().sum_each(on_path_);
        for (const double time : on_path_) {
            length_ += time;
        }
    }

    void charge() {
        std::vector<std::optional<Busy>> busy(critical_.size());
        std::vector<Weights> weights(critical_.size());
        parallel_for(busy.size(), [&](size_t index) {
            Timeline& timeline = partition_.timelines()[index];
            if (partition_.is_thread(timeline.location)) {
                busy[index].emplace(timeline);
                // To Scalasca a Pthread is a location on which nothing happens.
                if (timeline.is_pthread && !partition_.finds_all()) {
                    std::fill(busy[index]->logged.begin(), busy[index]->logged.end(), 0);
                }
                weights[index] = charge_activities(timeline, *busy[index]);
            } else if (partition_.is_stream(timeline.location)) {
                busy[index].emplace(timeline);
            }
        });
        std::vector<Fixed> sums(3);
        for (size_t index = 0; index < busy.size(); ++index) {
            if (busy[index]) {
                add_to_totals(partition_.timelines()[index], *busy[index], weights[index]);
                sums = {sums[0] + weights[index].all, sums[1] + weights[index].absent,
                        sums[2] + (partition_.is_thread(partition_.locations()[index]) ? 1 : 0)};
            }
        }
        sums = partition_.exchange().sum_each(sums);
        totals_ = partition_.exchange().sum_each(totals_);
        parallel_for(busy.size(), [&](size_t index) {
            // Work on streams could be shared among the devices, and other work among the threads.
            const bool is_stream = partition_.is_stream(partition_.locations()[index]);
            const auto peers =
                static_cast<double>(is_stream ? partition_.definitions().devices.size() : sums[2]);
            charge_imbalance(partition_.timelines()[index], critical_[index], {sums[0], sums[1]},
                             peers);
        });
    }

private:
    Weights charge_activities(Timeline& timeline, const Busy& busy) const {
        double own = 0;
        double shared = 0;
        double on_own_paths = 0;
        for (const LocalPathId path : timeline.paths.ids()) {
            const CallPathId global = timeline.global_paths[path];
            const auto time = static_cast<double>(busy.logged[path]);
            const double critical = std::min(time, on_path_[raw(global)]);
            timeline.ledger.charge_once("critical_path_activities"_metric, global, critical);
            timeline.ledger.charge_once("non_critical_path_activities"_metric, global,
                                        time - critical);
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

    void add_to_totals(const Timeline& timeline, const Busy& busy, const Weights& weights) {
        for (const LocalPathId path : timeline.paths.ids()) {
            const uint32_t global = raw(timeline.global_paths[path]);
            const auto critical = static_cast<uint64_t>(std::min(on_path_[global], 0x1p62));
            const auto time = static_cast<uint64_t>(busy.logged[path]);
            totals_[global] +=
                {weights.all * std::min(critical, time), time > 0 ? weights.absent : 0,
                 static_cast<Fixed>(std::max<Ticks>(0, busy.working[path]))};
        }
    }

    void charge_imbalance(Timeline& timeline, const CriticalTimes& own, const Weights& sums,
                          double peers) const {
        for (const LocalPathId path : own.ids()) {
            if (own[path] <= 0) {
                continue;
            }
            const CallPathId global = timeline.global_paths[path];
            const PathTotals& totals = totals_[raw(global)];
            const double critical = on_path_[raw(global)];
            const auto whole = static_cast<uint64_t>(std::min(critical, 0x1p62));
            const auto share = [&](double amount) {
                return std::max(0.0, amount * static_cast<double>(own[path]) / critical);
            };
            const double impact = share(from_fixed(sums.all * whole - totals.present));
            const double between = share(from_fixed((sums.absent - totals.present_absent) * whole));
            Ledger& ledger = timeline.ledger;
            ledger.charge_once("critical_path"_metric, global, static_cast<double>(own[path]));
            ledger.charge_once("critical_path_imbalance"_metric, global,
                               share(critical - static_cast<double>(totals.working) / peers));
            ledger.charge_once("critical_imbalance_impact"_metric, global, impact);
            ledger.charge_once("inter_partition_imbalance"_metric, global, between);
            ledger.charge_once("intra_partition_imbalance"_metric, global,
                               std::max(0.0, impact - between));
        }
    }

    Partition& partition_;
    const std::vector<CriticalTimes>& critical_;
    std::vector<double> on_path_;
    double length_ = 0;
    std::vector<PathTotals> totals_;
};

}  // namespace

void charge_critical_path(Partition& partition, const std::vector<CriticalTimes>& critical,
                          size_t call_paths) {
    Impact(partition, critical, call_paths).charge();
}

}  // namespace waitscope::analysis
