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
    PathCosts(const Partition& partition, const Calls& calls, const Ledgers& ledgers,
              const RegionCatalog& regions)
        : delay(calls.tree.size()), idle(calls.tree.size()), shutdown(calls.tree.size()) {
        const CallTree& tree = calls.tree;
        IdVector<MetricId, std::vector<double>*> lists(profile::built_in_metric_count);
        for (const DelayMetrics& metrics : delay_metrics) {
            lists[metrics.short_term] = lists[metrics.long_term] = &delay;
        }
        lists["delay_ompidle"_metric] = &idle;
        lists["delay_finalize"_metric] = lists["delay_finalize_longterm"_metric] = &shutdown;
        lists["delay_ompidle_longterm"_metric] = nullptr;
        for (const LocationId location : partition.locations()) {
            ledgers[location].for_each([&](MetricId metric, CallPathId path, double amount) {
                if (raw(metric) < lists.size() && lists[metric] != nullptr) {
                    (*lists[metric])[raw(path)] += std::round(amount);
                }
            });
            for (const LocalPath& path : calls[location].paths) {
                time += partition.is_thread(location) && path.traits.kind != CallKind::Init &&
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
    Sheet(const Plan& plan, LocationId location, bool keeps_examples)
        : plan_(plan),
          location_(location),
          keeps_examples_(keeps_examples),
          extras_(plan.first_idling()) {}

    void add_delays(const Delays& delays, const LongTermCosts& long_term, ExtraWork& extra_work) {
        for (size_t index = 0; index < delays.rows[location_].size(); ++index) {
            const Delay& delay = delays.rows[location_][index];
            const DelayContent& content = delays.contents[location_][index];
            const auto duration = static_cast<double>(delay.duration);
            if (delay.metric == "mpi_finalize_wait"_metric) {
                blame(plan_.shutdown(), delay, duration, 0);
                continue;
            }
            if (const double rest = duration - content.rate * content.extra_and_waiting;
                rest >= 0.5 && !delay.is_free()) {
                blame(plan_.unexplained(), delay, rest, 0);
            }
            if (!plan_.delays.groups.empty() && content.extra_and_waiting > 0) {
                sum_by_group(index, extra_work);
                blame_groups(delay, content.rate,
                             chained_cost(long_term, index) / content.extra_and_waiting);
            }
        }
    }

    void add_own_figures(const CallTable& calls, const Ledger& ledger) {
        for (const LocalPathId path : calls.paths.ids()) {
            const CallPathId global = calls.global_paths[path];
            for (const uint32_t subject :
                 {plan_.delays.group_of_path[raw(global)],
                  global == plan_.shutdown_cause ? plan_.shutdown() : no_group}) {
                if (subject != no_group) {
                    causer(subject).time += static_cast<double>(calls.paths[path].time);
                }
            }
        }
        if (plan_.shutdown() > 0) {
            ledger.for_each([&](MetricId metric, CallPathId path, double amount) {
                add_charge(metric, path, amount);
            });
        }
    }

    void move_to(Tally& tally) const {
        waiters_.for_each([&](const Key& /*key*/, Tally::Waiter waiter) {
            waiter.ticks = std::round(waiter.ticks);
            tally.waiters.push_back(waiter);
        });
        causers_.for_each([&](uint32_t subject, const Tally::Causer& row) {
            tally.causers.push_back({subject, row.location, std::round(row.direct),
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

    double chained_cost(const LongTermCosts& long_term, size_t delay) const {
        double cost = 0;
        for (size_t place = 0; place < long_term.kinds.size(); ++place) {
            const DelayKind kind = long_term.kinds[place];
            cost += kind == DelayKind::Finalize || kind == DelayKind::OmpIdle
                        ? 0
                        : long_term.of(location_, delay, place);
        }
        return cost;
    }

    void sum_by_group(size_t delay, ExtraWork& extra_work) {
        extra_work.for_each(location_, delay, [&](CallPathId path, Ticks extra) {
            if (const uint32_t group = plan_.delays.group_of_path[raw(path)]; group != no_group) {
                extras_[group] += extra;
            }
        });
    }

    void blame_groups(const Delay& delay, double rate, double chained_rate) {
        // A free wait stands in for those that it passes on.
        rate = delay.is_free() ? std::exchange(chained_rate, 0) : rate;
        for (uint32_t group = 0; group < extras_.size(); ++group) {
            if (const auto extra = static_cast<double>(std::exchange(extras_[group], 0));
                extra > 0 && rate + chained_rate > 0) {
                blame(group, delay, rate * extra, chained_rate * extra);
            }
        }
    }

    void add_charge(MetricId metric, CallPathId path, double amount) {
        const uint32_t delay = plan_.delays.group_of_path[raw(path)];
        const uint32_t idling = plan_.idling.group_of_path[raw(path)];
        if (metric == "critical_path_imbalance"_metric && delay != no_group) {
            causer(delay).saving += std::round(amount);
        } else if (metric == "delay_ompidle"_metric && idling != no_group) {
            causer(plan_.first_idling() + idling).direct += amount;
        } else if (metric == "omp_idle_threads"_metric && idling != no_group) {
            waiter(plan_.first_idling() + idling, metric, plan_.idling.groups[idling].path,
                   location_)
                .ticks += amount;
        }
    }

    Tally::Causer& causer(uint32_t subject) {
        return *causers_.insert(subject, {subject, location_});
    }

    Tally::Waiter& waiter(uint32_t subject, MetricId metric, CallPathId path, LocationId location) {
        return *waiters_.insert({subject, raw(metric), path, location},
                                {subject, metric, path, location, 0, 0});
    }

    // A wait is an instance of each cause that has a tenth of it.
    void blame(uint32_t subject, const Delay& delay, double direct, double chained) {
        Tally::Waiter& row = waiter(subject, delay.metric, delay.wait_path, delay.wait.location);
        row.ticks += direct;
        row.instances += 10 * direct >= static_cast<double>(delay.duration) ? 1 : 0;
        Tally::Causer& own = causer(subject);
        own.direct += direct;
        own.chained += chained;
        if (keeps_examples_) {
            keep_if_larger({subject, delay.metric, delay.wait_path, delay.wait, direct,
                            2 * direct > static_cast<double>(delay.duration)});
        }
    }

    void keep_if_larger(const Tally::Example& example) {
        Examples& kept =
            examples_[{example.subject, raw(example.metric), example.path, example.wait.location}];
        Tally::Example& least =
            *std::min_element(kept.begin(), kept.end(),
                              [](const auto& a, const auto& b) { return a.weight() < b.weight(); });
        if (example.weight() > least.weight()) {
            least = example;
        }
    }

    const Plan& plan_;
    const LocationId location_;
    const bool keeps_examples_;
    FlatMap<Key, Examples> examples_;
    FlatMap<Key, Tally::Waiter> waiters_;
    FlatMap<uint32_t, Tally::Causer> causers_;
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

Tally tally_causes(const DelayTables& tables, const LongTermCosts& long_term,
                   const Ledgers& ledgers, const RegionCatalog& regions) {
    const Partition& partition = tables.partition;
    const CallTree& tree = tables.calls.tree;
    const PathCosts costs(partition, tables.calls, ledgers, regions);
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
    for_each_causer(tables, [&](LocationId location, ExtraWork& extra_work) {
        Sheet sheet(plan, location, partition.options().keeps_timeline);
        sheet.add_delays(tables.delays, long_term, extra_work);
        sheet.add_own_figures(tables.calls[location], ledgers[location]);
        const std::lock_guard lock(mutex);
        sheet.move_to(tally);
    });
    tally.waiters = partition.exchange().collect(std::move(tally.waiters));
    tally.causers = partition.exchange().collect(std::move(tally.causers));
    tally.examples = partition.exchange().collect(std::move(tally.examples));
    return tally;
}

}  // namespace waitscope::analysis
