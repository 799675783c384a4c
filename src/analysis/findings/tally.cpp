#include "analysis/findings/tally.h"

#include <cmath>
#include <mutex>

namespace waitscope::analysis {
namespace {

using Topic = Tally::Topic;

constexpr double notable_share_of_time = 0.01;
constexpr uint32_t no_group = CauseGroups::no_group;

bool is_at_the_edge(const RegionTraits& traits) {
    return traits.kind == CallKind::Init || traits.kind == CallKind::Finalize ||
           traits.nature == Nature::Pause;
}

// The costs of each call path, by topic, and the time against which they are measured.
struct PathCosts {
    PathCosts(const Partition& partition, const RegionCatalog& regions, const CallTree& tree)
        : delay(tree.size()), idle(tree.size()), shutdown(tree.size()) {
        IdVector<MetricId, std::vector<double>*> lists(profile::built_in_metric_count);
        for (const DelayMetrics& metrics : delay_metrics) {
            lists[metrics.short_term] = lists[metrics.long_term] = &delay;
        }
        lists["delay_ompidle"_metric] = &idle;
        lists["delay_finalize"_metric] = lists["delay_finalize_longterm"_metric] = &shutdown;
        lists["delay_ompidle_longterm"_metric] = nullptr;
        for (const Timeline& timeline : partition.timelines()) {
            timeline.ledger.for_each([&](MetricId metric, CallPathId path, double amount) {
                if (raw(metric) < lists.size() && lists[metric] != nullptr) {
                    (*lists[metric])[raw(path)] += std::round(amount);
                }
            });
            for (const LocalPath& path : timeline.paths) {
                time += partition.is_thread(timeline.location) &&
                                path.traits.kind != CallKind::Init &&
                                path.traits.nature != Nature::Pause
                            ? static_cast<double>(path.time)
                            : 0;
            }
        }
        time = partition.exchange().sum_each(std::vector{time}).front();
        for (std::vector<double>* list : {&delay, &idle, &shutdown}) {
            *list = partition.exchange().sum_each(std::move(*list));
        }
        // Ranks leave MPI_Init at different times, and users can do nothing about it.
        for (const CallPathId path : tree.nodes().ids()) {
            if (is_at_the_edge(regions.traits(tree[path].region))) {
                delay[raw(path)] = idle[raw(path)] = shutdown[raw(path)] = 0;
            }
        }
    }

    std::vector<double> delay;
    std::vector<double> idle;
    std::vector<double> shutdown;
    double time = 0;
};

// The subjects are the groups of delays, then those of idle threads, then these two.
struct Plan {
    CauseGroups delays;
    CauseGroups idling;
    CallPathId shutdown_cause = none<CallPathId>;

    uint32_t first_idling() const { return static_cast<uint32_t>(delays.groups.size()); }
    uint32_t shutdown() const {
        return first_idling() + static_cast<uint32_t>(idling.groups.size());
    }
    uint32_t unexplained() const { return shutdown() + 1; }
};

// One location's rows.
class Sheet {
public:
    Sheet(const Plan& plan, const Timeline& timeline, bool keeps_examples)
        : plan_(plan),
          timeline_(timeline),
          keeps_examples_(keeps_examples),
          extras_(plan.first_idling()) {}

    void add_debts(const Debts& debts, const Propagation& propagation, Debts::Scratch& scratch) {
        const std::vector<Debt>& own = debts.of(timeline_.location);
        for (size_t index = 0; index < own.size(); ++index) {
            const Debt& debt = own[index];
            const auto duration = static_cast<double>(debt.duration);
            if (debt.metric == "mpi_finalize_wait"_metric) {
                blame(plan_.shutdown(), debt, duration, 0);
                continue;
            }
            if (const double rest = duration - debt.rate() * debt.extra_and_waiting;
                rest >= 0.5 && !debt.is_free()) {
                blame(plan_.unexplained(), debt, rest, 0);
            }
            if (!plan_.delays.groups.empty() && debt.extra_and_waiting > 0) {
                add_extra_work(debt, chained_cost(propagation, index) / debt.extra_and_waiting,
                               debts, scratch);
            }
        }
    }

    void add_own_figures() {
        for (const LocalPathId path : timeline_.paths.ids()) {
            const CallPathId global = timeline_.global_paths[path];
            for (const uint32_t subject :
                 {plan_.delays.group_of_path[raw(global)],
                  global == plan_.shutdown_cause ? plan_.shutdown() : no_group}) {
                if (subject != no_group) {
                    culprit(subject).time += static_cast<double>(timeline_.paths[path].time);
                }
            }
        }
        if (plan_.shutdown() > 0) {
            timeline_.ledger.for_each([&](MetricId metric, CallPathId path, double amount) {
                add_charge(metric, path, amount);
            });
        }
    }

    void move_to(Tally& tally) const {
        victims_.for_each([&](const Key& /*key*/, Tally::Victim victim) {
            victim.ticks = std::round(victim.ticks);
            tally.victims.push_back(victim);
        });
        culprits_.for_each([&](uint32_t subject, const Tally::Culprit& row) {
            tally.culprits.push_back({subject, row.location, std::round(row.direct),
                                      std::round(row.chained), row.time, row.saving});
        });
        examples_.for_each([&](const Key& /*key*/, const Examples& examples) {
            std::copy_if(examples.begin(), examples.end(), std::back_inserter(tally.examples),
                         [](const Tally::Example& example) { return example.ticks > 0; });
        });
    }

private:
    struct Key {
        uint32_t subject;
        uint32_t metric;
        CallPathId path;
        LocationId location;

        bool operator==(const Key&) const = default;
    };
    using Examples = std::array<Tally::Example, 3>;

    double chained_cost(const Propagation& propagation, size_t debt) const {
        double cost = 0;
        for (size_t slot = 0; slot < propagation.kinds().size(); ++slot) {
            const DelayKind kind = propagation.kinds()[slot];
            cost += kind == DelayKind::Finalize || kind == DelayKind::OmpIdle
                        ? 0
                        : propagation.costs(timeline_.location, debt)[slot];
        }
        return cost;
    }

    void add_extra_work(const Debt& debt, double chained_rate, const Debts& debts,
                        Debts::Scratch& scratch) {
        debts.for_each_extra(timeline_.location, debt, scratch, [&](CallPathId path, Ticks extra) {
            if (const uint32_t group = plan_.delays.group_of_path[raw(path)]; group != no_group) {
                extras_[group] += extra;
            }
        });
        // A free wait stands in for those that it passes on.
        const double rate = debt.is_free() ? std::exchange(chained_rate, 0) : debt.rate();
        for (uint32_t group = 0; group < extras_.size(); ++group) {
            if (const auto extra = static_cast<double>(std::exchange(extras_[group], 0));
                extra > 0 && rate + chained_rate > 0) {
                blame(group, debt, rate * extra, chained_rate * extra);
            }
        }
    }

    void add_charge(MetricId metric, CallPathId path, double amount) {
        const uint32_t delay = plan_.delays.group_of_path[raw(path)];
        const uint32_t idling = plan_.idling.group_of_path[raw(path)];
        if (metric == "critical_path_imbalance"_metric && delay != no_group) {
            culprit(delay).saving += std::round(amount);
        } else if (metric == "delay_ompidle"_metric && idling != no_group) {
            culprit(plan_.first_idling() + idling).direct += amount;
        } else if (metric == "omp_idle_threads"_metric && idling != no_group) {
            victim(plan_.first_idling() + idling, metric, plan_.idling.groups[idling].path,
                   timeline_.location)
                .ticks += amount;
        }
    }

    Tally::Culprit& culprit(uint32_t subject) {
        return *culprits_.insert(subject, {subject, timeline_.location});
    }

    Tally::Victim& victim(uint32_t subject, MetricId metric, CallPathId path, LocationId location) {
        return *victims_.insert({subject, raw(metric), path, location},
                                {subject, metric, path, location, 0, 0});
    }

    // A wait is an instance of each cause that has a tenth of it.
    void blame(uint32_t subject, const Debt& debt, double direct, double chained) {
        Tally::Victim& row = victim(subject, debt.metric, debt.wait_path, debt.waiter);
        row.ticks += direct;
        row.instances += 10 * direct >= static_cast<double>(debt.duration) ? 1 : 0;
        Tally::Culprit& own = culprit(subject);
        own.direct += direct;
        own.chained += chained;
        if (keeps_examples_) {
            keep_if_larger({subject, debt.metric, debt.wait_path, debt.waiter, debt.wait, direct,
                            2 * direct > static_cast<double>(debt.duration)});
        }
    }

    void keep_if_larger(const Tally::Example& example) {
        Examples& kept =
            examples_[{example.subject, raw(example.metric), example.path, example.location}];
        Tally::Example& least =
            *std::min_element(kept.begin(), kept.end(),
                              [](const auto& a, const auto& b) { return a.weight() < b.weight(); });
        if (example.weight() > least.weight()) {
            least = example;
        }
    }

    const Plan& plan_;
    const Timeline& timeline_;
    const bool keeps_examples_;
    FlatMap<Key, Examples> examples_;
    FlatMap<Key, Tally::Victim> victims_;
    FlatMap<uint32_t, Tally::Culprit> culprits_;
    std::vector<Ticks> extras_;  // By group, of which the threshold allows no more than 100.
};

std::vector<Tally::Subject> subjects_of(const Plan& plan) {
    std::vector<Tally::Subject> subjects;
    for (const CauseGroups::Group& group : plan.delays.groups) {
        subjects.push_back({Topic::Delay, group});
    }
    for (const CauseGroups::Group& group : plan.idling.groups) {
        subjects.push_back({Topic::IdleThreads, group});
    }
    subjects.push_back({Topic::Shutdown, {plan.shutdown_cause, false}});
    subjects.push_back({Topic::Unexplained, {none<CallPathId>, false}});
    return subjects;
}

}  // namespace

Tally tally_causes(const Partition& partition, const RegionCatalog& regions, const CallTree& tree,
                   const Debts& debts, const Propagation& propagation) {
    const PathCosts costs(partition, regions, tree);
    Tally tally;
    tally.threshold = std::max(0.5, notable_share_of_time * costs.time);
    Plan plan{group_causes(regions, tree, costs.delay, tally.threshold),
              group_causes(regions, tree, costs.idle, tally.threshold)};
    const auto costliest = std::max_element(costs.shutdown.begin(), costs.shutdown.end());
    if (costliest != costs.shutdown.end() && *costliest > 0) {
        plan.shutdown_cause = id_at<CallPathId>(costliest - costs.shutdown.begin());
    }
    tally.subjects = subjects_of(plan);

    std::mutex mutex;
    debts.for_each_location([&](const Timeline& timeline, Debts::Scratch& scratch) {
        Sheet sheet(plan, timeline, partition.options().keeps_details);
        sheet.add_debts(debts, propagation, scratch);
        sheet.add_own_figures();
        const std::lock_guard lock(mutex);
        sheet.move_to(tally);
    });
    tally.victims = partition.exchange().collect(std::move(tally.victims));
    tally.culprits = partition.exchange().collect(std::move(tally.culprits));
    return tally;
}

}  // namespace waitscope::analysis
