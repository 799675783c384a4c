#include "analysis/findings/drafts.h"

#include <algorithm>
#include <numeric>

namespace waitscope::analysis {
namespace {

using profile::Cell;
using Amounts = FlatMap<LocationId, double>;

// Own time in MPI, or without a core, is a finding from these multiples of the threshold on, even
// if nobody waits for it. Every run has some of both.
constexpr double notable_transfer = 10;
constexpr double notable_lost_cpu = 5;

bool is_on_streams(MetricId wait) {
    return wait == "device_collective_wait"_metric || wait == "device_unfed"_metric ||
           wait == "device_late_launch"_metric || wait == "device_stream_wait"_metric;
}

// A finding names waiters of one kind. A service only passes on the waits of others.
enum class KindOfWaiter : uint8_t { Thread, Stream, Service };

KindOfWaiter kind_of_waiter(MetricId wait) {
    if (wait == "service_idle"_metric) {
        return KindOfWaiter::Service;
    }
    return is_on_streams(wait) ? KindOfWaiter::Stream : KindOfWaiter::Thread;
}

// The rows of one subject, in whole ticks.
struct Case {
    explicit Case(size_t paths) : shares(paths) {}

    void add(const Tally::Waiter& waiter) {
        // Idle threads are in no call, so all of their time is one place.
        const bool is_idle = waiter.metric == "omp_idle_threads"_metric;
        if (is_idle && waiter.ticks == 0) {
            return;
        }
        Draft::Place& place = places[{waiter.metric, is_idle ? none<CallPathId> : waiter.path}];
        place = {place.seconds + waiter.ticks, place.instances + waiter.instances};
        waiting[kind_of_waiter(waiter.metric)][waiter.location] += waiter.ticks;
    }

    void add(const Tally::Causer& causer) {
        causing[causer.location] += causer.direct + causer.chained;
        direct += causer.direct;
        chained += causer.chained;
        std::ranges::transform(by_period, causer.by_period, by_period.begin(), std::plus<>());
    }

    Draft::Places places;
    std::map<KindOfWaiter, Amounts> waiting;
    std::vector<Tally::Example> examples;
    Amounts causing;
    IdVector<CallPathId, double> shares;
    std::array<double, Steps::periods> by_period{};
    double direct = 0;
    double chained = 0;
};

// Many of them may be members of one collective operation, so there are some to spare.
std::vector<WaitName> worst_waits_at(const Finding& finding, std::vector<Tally::Example> examples) {
    constexpr size_t most = 256;
    std::erase_if(examples, [&](const Tally::Example& example) {
        return example.metric != finding.metric || example.path != finding.wait_path;
    });
    std::sort(examples.begin(), examples.end(), [](const auto& a, const auto& b) {
        return std::tuple(b.weight(), a.wait.location, a.wait.index) <
               std::tuple(a.weight(), b.wait.location, b.wait.index);
    });
    std::vector<WaitName> names;
    for (size_t index = 0; index < std::min(most, examples.size()); ++index) {
        names.push_back(examples[index].wait);
    }
    return names;
}

// The periods between the first and the last hold about a third of the steps each.
void set_timing(const std::array<double, Steps::periods>& amounts, const Steps& steps,
                Finding& finding) {
    const double total = std::accumulate(amounts.begin(), amounts.end(), 0.0);
    if (steps.count == 0 || total <= 0) {
        return;
    }
    const uint64_t later = steps.count - 1;
    std::vector<double> per_step;
    for (uint64_t third = 1; third <= 3; ++third) {
        if (const uint64_t count = later * third / 3 - later * (third - 1) / 3; count > 0) {
            per_step.push_back(amounts[third] / static_cast<double>(count));
        }
    }
    const auto [least, most] = std::ranges::minmax(per_step);
    if (3 * amounts.front() >= 2 * total) {
        finding.timing = Timing::SetUp;
    } else if (3 * amounts.back() >= 2 * total) {
        finding.timing = Timing::End;
    } else if (std::ranges::is_sorted(per_step) && most > 1.5 * least &&
               per_step[1] > 1.1 * least && most > 1.1 * per_step[per_step.size() - 2]) {
        finding.timing = Timing::Growing;
        finding.growth = least > 0 ? most / least : 0;
    } else {
        const bool is_frequent = 2 * finding.instances >= steps.count;
        finding.timing = is_frequent && 5 * least >= most ? Timing::EveryStep : Timing::SomeSteps;
    }
}

// Waits that were not looked for, or whose records are missing, would pass for transfers.
bool knows_all_waits(const Result& result) {
    return result.patterns == Patterns::All &&
           std::ranges::none_of(result.problems, [](const trace::Problem& problem) {
               return trace::may_hide_waits(problem.kind);
           });
}

class Drafter {
public:
    Drafter(const Definitions& definitions, const Result& result, const PathFacts& paths,
            const Steps& steps)
        : definitions_(definitions),
          knows_all_waits_(knows_all_waits(result)),
          paths_(paths),
          steps_(steps),
          threshold_(threshold_of_findings(paths, result.run)) {}

    std::optional<Draft> draft(SubjectId subject, Topic topic, Case rows) const {
        const std::vector<Cell> own = own_losses(topic);
        double own_seconds = 0;
        for (const Cell& cell : own) {
            own_seconds += cell.value;
        }
        const double notable_own = topic == Topic::Transfer ? notable_transfer : notable_lost_cpu;
        const double waited = definitions_.seconds(rows.direct + rows.chained);
        if ((waited < threshold_ || rows.places.empty()) &&
            own_seconds < notable_own * threshold_) {
            return std::nullopt;
        }
        to_seconds(rows);
        Finding finding =
            own.empty() ? describe_waits(rows) : describe_own_losses(topic, own, rows);
        finding.seconds = waited + own_seconds;
        Draft draft{subject,     topic, std::move(finding), Contributions(paths_, rows.shares),
                    rows.places, own};
        add_cause(draft);
        if (topic == Topic::SerialSetUp || topic == Topic::SerialSteps) {
            draft.finding.timing = topic == Topic::SerialSetUp ? Timing::SetUp : Timing::Unknown;
        } else if (own.empty()) {
            set_timing(rows.by_period, steps_, draft.finding);
        }
        return draft;
    }

private:
    // A subject's own cost, beside the waits that it causes.
    std::vector<Cell> own_losses(Topic topic) const {
        if (topic == Topic::LostCpu) {
            return paths_.lost_time();
        }
        std::vector<Cell> cells;
        if (topic == Topic::Transfer && knows_all_waits_) {
            cells = profile::difference(paths_.own_time(), paths_.lost_time());
            std::erase_if(cells, [&](const Cell& cell) {
                return paths_.role(cell.path) != PathRole::Mpi || cell.value <= 0;
            });
        }
        return cells;
    }

    void to_seconds(Case& rows) const {
        for (double& share : rows.shares) {
            share = definitions_.seconds(share);
        }
        for (auto& [where, place] : rows.places) {
            place.seconds = definitions_.seconds(place.seconds);
        }
    }

    Finding describe_waits(const Case& rows) const {
        const auto main_place = std::max_element(
            rows.places.begin(), rows.places.end(),
            [](const auto& a, const auto& b) { return a.second.seconds < b.second.seconds; });
        Finding finding;
        std::tie(finding.metric, finding.wait_path) = main_place->first;
        finding.instances = main_place->second.instances;
        const double notable_place = definitions_.seconds(rows.direct) / 20;
        for (const auto& [where, place] : rows.places) {
            finding.other_places +=
                where != main_place->first && place.seconds >= notable_place ? 1 : 0;
            finding.passed_on_seconds += Delay::is_free(where.first) ? place.seconds : 0;
        }
        finding.chained_seconds = definitions_.seconds(rows.chained);
        finding.waiters = notable(rows.waiting.at(kind_of_waiter(finding.metric)));
        finding.waited_for = notable(rows.causing);
        finding.worst_waits = worst_waits_at(finding, rows.examples);
        return finding;
    }

    // Those that lose the time are the waiters here, and all real waits count as chained.
    Finding describe_own_losses(Topic topic, const std::vector<Cell>& own, Case& rows) const {
        const IdVector<CallPathId, double> by_path = paths_.by_path(own);
        Amounts by_location;
        for (const Cell& cell : own) {
            by_location[cell.location] += cell.value;
            rows.shares[cell.path] += cell.value;
        }
        Finding finding;
        finding.wait_path = id_at<CallPathId>(std::ranges::max_element(by_path) - by_path.begin());
        finding.metric = topic == Topic::LostCpu ? "cpu_wait"_metric
                                                 : paths_.traits(finding.wait_path).time_metric;
        finding.chained_seconds = definitions_.seconds(rows.direct + rows.chained);
        finding.waiters = finding.waited_for = notable(by_location);
        return finding;
    }

    static void add_cause(Draft& draft) {
        Finding& finding = draft.finding;
        // At the end, the last rank may be late mostly from its own earlier waits.
        if (4 * draft.contributions.total() < finding.seconds) {
            return;
        }
        finding.contributions = draft.contributions.list();
        finding.cause = Cause{finding.contributions.front().path, finding.waited_for};
        // Idle threads are in no call.
        if (finding.wait_path == none<CallPathId>) {
            finding.wait_path = finding.cause->path;
        }
    }

    const Definitions& definitions_;
    const bool knows_all_waits_;
    const PathFacts& paths_;
    const Steps& steps_;
    const double threshold_;
};

}  // namespace

double threshold_of_findings(const PathFacts& paths, const RunFacts& run) {
    constexpr double notable_share_of_time = 0.01;
    const profile::Profile& profile = paths.profile();
    double time = 0;
    for (const Cell& cell : profile.cells("time"_metric)) {
        const RegionTraits& traits = paths.traits(cell.path);
        const bool counts = profile.locations[cell.location].kind == trace::LocationKind::Thread &&
                            traits.kind != CallKind::Init && traits.nature != Nature::Pause &&
                            !std::ranges::binary_search(run.services, cell.location);
        time += counts ? cell.value : 0;
    }
    return std::max(notable_share_of_time * time, std::numeric_limits<double>::min());
}

std::vector<Draft> draft_findings(const Definitions& definitions, const Result& result,
                                  const PathFacts& paths, const Plan& plan, const Tally& tally,
                                  const Steps& steps) {
    IdVector<SubjectId, Case> cases;
    while (cases.size() < plan.topics.size()) {
        cases.emplace_back(plan.routes.size());
    }
    for (const Tally::Waiter& waiter : tally.waiters) {
        cases[waiter.subject].add(waiter);
    }
    for (const Tally::Causer& causer : tally.causers) {
        cases[causer.subject].add(causer);
    }
    for (const Tally::Share& share : tally.shares) {
        cases[share.subject].shares[share.path] += share.ticks;
    }
    for (const Tally::Example& example : tally.examples) {
        cases[example.subject].examples.push_back(example);
    }
    const Drafter drafter(definitions, result, paths, steps);
    std::vector<Draft> drafts;
    for (const SubjectId subject : cases.ids()) {
        std::optional<Draft> draft =
            drafter.draft(subject, plan.topics[subject], std::move(cases[subject]));
        if (draft && draft->finding.wait_path != none<CallPathId>) {
            drafts.push_back(std::move(*draft));
        }
    }
    return drafts;
}

std::vector<LocationId> notable(const Amounts& amounts) {
    const auto sum_from = [&](double least) {
        double sum = 0;
        amounts.for_each(
            [&](LocationId /*location*/, double amount) { sum += amount >= least ? amount : 0; });
        return sum;
    };
    double largest = 0;
    amounts.for_each(
        [&](LocationId /*location*/, double amount) { largest = std::max(largest, amount); });
    const double total = sum_from(0);
    const double least = 2 * sum_from(largest / 4) >= total
                             ? largest / 4
                             : total / 4 / static_cast<double>(amounts.size());
    std::vector<LocationId> locations;
    amounts.for_each([&](LocationId location, double amount) {
        if (amount > 0 && amount >= least) {
            locations.push_back(location);
        }
    });
    std::sort(locations.begin(), locations.end());
    return locations;
}

}  // namespace waitscope::analysis
