#include "analysis/findings/tally.h"

#include <cmath>
#include <mutex>

namespace waitscope::analysis {
namespace {

// One location's rows.
class Sheet {
public:
    Sheet(const DelayTables& tables, const Plan& plan, const Steps& steps, LocationId location)
        : tables_(tables),
          plan_(plan),
          steps_(steps),
          location_(location),
          is_stream_(tables.partition.is_stream(location)),
          keeps_examples_(tables.partition.options().keeps_timeline) {
        for (const SubjectId subject : plan.topics.ids()) {
            causers_.push_back({subject, location});
        }
    }

    void add_delays(const LongTermCosts& long_term, ExtraWork& extra_work) {
        const Column<Delay>& rows = tables_.delays.rows[location_];
        for (size_t index = 0; index < rows.size(); ++index) {
            const Delay& delay = rows[index];
            const DelayContent& content = tables_.delays.contents[location_][index];
            const auto duration = static_cast<double>(delay.duration);
            const Topic topic = topic_of(delay.metric, is_stream_);
            if (topic == Topic::Shutdown) {
                add_shutdown(index, content.rate, extra_work);
                continue;
            }
            if (const double rest = duration - content.rate * content.extra_and_waiting;
                rest >= 0.5 && !delay.is_free()) {
                blame(subject_of(Topic::Unexplained), delay, rest, 0);
            }
            if (content.extra_and_waiting > 0) {
                const double chained = chained_cost(long_term, index) / content.extra_and_waiting;
                // A free wait stands in for those that it passes on.
                add_extra_work(index, topic, delay.is_free() ? chained : content.rate,
                               delay.is_free() ? 0 : chained, extra_work);
            }
        }
    }

    // While the first thread is in a runtime's call, the others idle for the same reason as it
    // does.
    void add_idle_threads(const Ledger& ledger) {
        ledger.for_each([&](MetricId metric, CallPathId path, double amount) {
            const Plan::Route& route = plan_.routes[path];
            const SubjectId subject = route.of_idle_threads;
            const bool is_work = route.role == PathRole::Work;
            if (metric == "delay_ompidle"_metric && subject != none<SubjectId>) {
                (is_work ? causers_[subject].direct : causers_[subject].chained) += amount;
                share_of(subject, path) += amount;
                if (!is_work) {
                    waiter(subject, "omp_idle_threads"_metric, path, location_).chained += amount;
                }
            } else if (metric == "omp_idle_threads"_metric && is_work) {
                waiter(subject, metric, path, location_).ticks += amount;
            }
        });
    }

    void move_to(Tally& tally) const {
        waiters_.for_each([&](const Key& /*key*/, Tally::Waiter waiter) {
            waiter.ticks = std::round(waiter.ticks);
            waiter.chained = std::round(waiter.chained);
            tally.waiters.push_back(waiter);
        });
        for (Tally::Causer row : causers_) {
            if (row.direct + row.chained > 0) {
                row.direct = std::round(row.direct);
                row.chained = std::round(row.chained);
                std::ranges::transform(row.by_period, row.by_period.begin(),
                                       [](double ticks) { return std::round(ticks); });
                tally.causers.push_back(row);
            }
        }
        shares_.for_each([&](const ShareKey& key, double ticks) {
            tally.shares.push_back(
                {id_at<SubjectId>(key.subject), key.path, location_, std::round(ticks)});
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

    struct ShareKey {
        uint32_t subject;
        CallPathId path;

        bool operator==(const ShareKey&) const = default;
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

    // A lost CPU is the cause wherever it is. All else that holds a lock or a device up is theirs.
    SubjectId subject_for(Topic topic, CallPathId path) const {
        const Plan::Route& route = plan_.routes[path];
        if (topic == Topic::AmongRanks || route.role == PathRole::LostCpu ||
            route.role == PathRole::Edge) {
            return route.of_ranks;
        }
        return topic == Topic::AmongThreads ? route.of_threads : subject_of(topic);
    }

    // All waiting at the end that no other subject takes is one, whatever its causes.
    void add_shutdown(size_t index, double rate, ExtraWork& extra_work) {
        const Delay& delay = tables_.delays.rows[location_][index];
        auto rest = static_cast<double>(delay.duration);
        extras_.clear();
        if (tables_.delays.contents[location_][index].extra_and_waiting > 0) {
            extra_work.for_each(location_, index, [&](CallPathId path, Ticks ticks) {
                const Plan::Route& route = plan_.routes[path];
                const double share = rate * static_cast<double>(ticks);
                if (route.takes_shutdown) {
                    share_of(route.of_ranks, path) += share;
                    extra_of(route.of_ranks) += share;
                    rest -= share;
                } else if (route.role != PathRole::Edge) {
                    share_of(subject_of(Topic::Shutdown), path) += share;
                }
            });
        }
        extra_of(subject_of(Topic::Shutdown)) = std::max(0.0, rest);
        for (const auto& [subject, ticks] : extras_) {
            blame(subject, delay, ticks, 0);
        }
    }

    double& extra_of(SubjectId subject) {
        const auto known = std::ranges::find(extras_, subject, &Extra::subject);
        return (known != extras_.end() ? *known : extras_.emplace_back(Extra{subject, 0})).ticks;
    }

    void add_extra_work(size_t index, Topic topic, double rate, double chained_rate,
                        ExtraWork& extra_work) {
        if (rate + chained_rate <= 0) {
            return;
        }
        extras_.clear();
        extra_work.for_each(location_, index, [&](CallPathId path, Ticks ticks) {
            const SubjectId subject = subject_for(topic, path);
            if (subject == none<SubjectId>) {
                return;
            }
            const auto extra = static_cast<double>(ticks);
            share_of(subject, path) += (rate + chained_rate) * extra;
            extra_of(subject) += extra;
        });
        for (const auto& [subject, extra] : extras_) {
            blame(subject, tables_.delays.rows[location_][index], rate * extra,
                  chained_rate * extra);
        }
    }

    double& share_of(SubjectId subject, CallPathId path) { return shares_[{raw(subject), path}]; }

    Tally::Waiter& waiter(SubjectId subject, MetricId metric, CallPathId path,
                          LocationId location) {
        return *waiters_.insert({raw(subject), raw(metric), path, location},
                                {subject, metric, path, location, 0, 0, 0});
    }

    // A wait is an instance of each cause that has a tenth of it.
    void blame(SubjectId subject, const Delay& delay, double direct, double chained) {
        Tally::Waiter& row = waiter(subject, delay.metric, delay.wait_path, delay.wait.location);
        row.ticks += direct;
        row.chained += chained;
        row.instances += 10 * direct >= static_cast<double>(delay.duration) ? 1 : 0;
        Tally::Causer& own = causers_[subject];
        own.direct += direct;
        own.chained += chained;
        own.by_period[steps_.period_of(tables_.calls[location_].at(delay.cause).enter)] +=
            direct + chained;
        if (keeps_examples_) {
            keep_if_larger({subject, delay.metric, delay.wait_path, delay.wait, direct,
                            2 * direct > static_cast<double>(delay.duration)});
        }
    }

    void keep_if_larger(const Tally::Example& example) {
        Examples& kept = examples_[{raw(example.subject), raw(example.metric), example.path,
                                    example.wait.location}];
        Tally::Example& least =
            *std::min_element(kept.begin(), kept.end(),
                              [](const auto& a, const auto& b) { return a.weight() < b.weight(); });
        if (example.weight() > least.weight()) {
            least = example;
        }
    }

    struct Extra {
        SubjectId subject;
        double ticks;
    };

    const DelayTables& tables_;
    const Plan& plan_;
    const Steps& steps_;
    const LocationId location_;
    const bool is_stream_;
    const bool keeps_examples_;
    FlatMap<Key, Examples> examples_;
    FlatMap<Key, Tally::Waiter> waiters_;
    FlatMap<ShareKey, double> shares_;
    IdVector<SubjectId, Tally::Causer> causers_;
    std::vector<Extra> extras_;  // Of one delay.
};

}  // namespace

Tally tally_causes(const DelayTables& tables, const LongTermCosts& long_term,
                   const Ledgers& ledgers, const Plan& plan, const Steps& steps) {
    Tally tally;
    std::mutex mutex;
    for_each_causer(tables, [&](LocationId location, ExtraWork& extra_work) {
        Sheet sheet(tables, plan, steps, location);
        sheet.add_delays(long_term, extra_work);
        sheet.add_idle_threads(ledgers[location]);
        const std::lock_guard lock(mutex);
        sheet.move_to(tally);
    });
    exchange::Exchange& exchange = tables.partition.exchange();
    return {exchange.collect(std::move(tally.waiters)), exchange.collect(std::move(tally.causers)),
            exchange.collect(std::move(tally.shares)), exchange.collect(std::move(tally.examples))};
}

}  // namespace waitscope::analysis
