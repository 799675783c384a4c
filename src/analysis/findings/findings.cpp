#include "analysis/findings/findings.h"

#include <algorithm>
#include <map>

#include "analysis/region_traits.h"

namespace waitscope::analysis {
namespace {

using Topic = Tally::Topic;
using Amounts = FlatMap<LocationId, double>;

double mean_over(const std::vector<LocationId>& locations, const Amounts& amounts) {
    double sum = 0;
    for (const LocationId location : locations) {
        const double* amount = amounts.find(location);
        sum += amount == nullptr ? 0 : *amount;
    }
    return locations.empty() ? 0 : sum / static_cast<double>(locations.size());
}

bool is_on_streams(MetricId wait) {
    return wait == "device_collective_wait"_metric || wait == "device_unfed"_metric ||
           wait == "device_late_launch"_metric || wait == "device_stream_wait"_metric;
}

// The rows of one subject.
struct Case {
    struct Place {
        double ticks = 0;
        uint64_t instances = 0;
    };

    void add(const Tally::Waiter& waiter) {
        Place& place = places[{waiter.metric, waiter.path}];
        place = {place.ticks + waiter.ticks, place.instances + waiter.instances};
        waiting[is_on_streams(waiter.metric) ? 1 : 0][waiter.location] += waiter.ticks;
    }

    void add(const Tally::Causer& causer) {
        causing[causer.location] += causer.direct + causer.chained;
        time[causer.location] += causer.time;
        direct += causer.direct;
        chained += causer.chained;
        saving += causer.saving;
    }

    std::map<std::pair<MetricId, CallPathId>, Place> places;
    Amounts waiting[2];  // Of threads, and of streams.
    std::vector<Tally::Example> examples;
    Amounts causing;
    Amounts time;
    double direct = 0;
    double chained = 0;
    double saving = 0;
};

// Evening out work is no cure for a lock, and no option for time in a runtime.
Cure cure_for(const Result& result, const Finding& finding) {
    if (!finding.cause) {
        return Cure::OfPattern;
    }
    const trace::Region& region = result.profile.region_of(finding.cause->path);
    if (region.name == stream_idle_name) {
        return Cure::FewerLaunches;
    }
    const DelayKind kind = delay_kind_of(finding.metric);
    const bool is_within_a_rank =
        kind == DelayKind::Device && finding.metric != "device_collective_wait"_metric;
    if (is_within_a_rank || is_among_threads(kind) || kind == DelayKind::Finalize ||
        traits_of(region).time_metric != "comp"_metric) {
        return Cure::OfPattern;
    }
    const double from_surplus =
        finding.cause->extra_seconds * static_cast<double>(finding.waiters.size());
    return 4 * from_surplus >= finding.seconds - finding.chained_seconds ? Cure::UnloadRanks
                                                                         : Cure::BalanceSteps;
}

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

Finding finding_of(const Definitions& definitions, const Result& result,
                   const Tally::Subject& subject, const Case& rows) {
    const auto main_place = std::max_element(
        rows.places.begin(), rows.places.end(),
        [](const auto& a, const auto& b) { return a.second.ticks < b.second.ticks; });
    Finding finding;
    std::tie(finding.metric, finding.wait_path) = main_place->first;
    finding.instances = main_place->second.instances;
    for (const auto& [where, place] : rows.places) {
        finding.other_places +=
            where != main_place->first && 20 * place.ticks >= rows.direct ? 1 : 0;
    }
    finding.seconds = definitions.seconds(rows.direct + rows.chained);
    finding.chained_seconds = definitions.seconds(rows.chained);
    finding.waiters = notable(rows.waiting[is_on_streams(finding.metric) ? 1 : 0]);
    finding.waited_for = notable(rows.causing);
    if (subject.cause.path != none<CallPathId>) {
        const double extra =
            subject.topic == Topic::IdleThreads
                ? rows.direct / static_cast<double>(std::max<size_t>(1, finding.waiters.size()))
                : mean_over(finding.waited_for, rows.time) - mean_over(finding.waiters, rows.time);
        finding.cause = {subject.cause.path, subject.cause.includes_callees, finding.waited_for,
                         definitions.seconds(extra), definitions.seconds(rows.saving)};
        const trace::Region& region = result.profile.region_of(subject.cause.path);
        finding.cause->is_sampled = result.is_sampled(region);
    }
    finding.cure = cure_for(result, finding);
    finding.worst_waits = worst_waits_at(finding, rows.examples);
    return finding;
}

}  // namespace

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

void add_findings(const Definitions& definitions, const Tally& tally, Result& result) {
    std::vector<Case> cases(tally.subjects.size());
    for (const Tally::Waiter& waiter : tally.waiters) {
        cases[waiter.subject].add(waiter);
    }
    for (const Tally::Causer& causer : tally.causers) {
        cases[causer.subject].add(causer);
    }
    for (const Tally::Example& example : tally.examples) {
        cases[example.subject].examples.push_back(example);
    }
    for (size_t index = 0; index < cases.size(); ++index) {
        const Case& rows = cases[index];
        // Rounding may take a group that reached the threshold just under it.
        const double needed =
            tally.subjects[index].topic == Topic::Delay ? tally.threshold / 2 : tally.threshold;
        if (rows.places.empty() || rows.direct + rows.chained < needed) {
            continue;
        }
        Finding finding = finding_of(definitions, result, tally.subjects[index], rows);
        if (tally.subjects[index].topic == Topic::Shutdown) {
            result.shutdown = std::move(finding);
        } else {
            result.findings.push_back(std::move(finding));
        }
    }
    std::stable_sort(result.findings.begin(), result.findings.end(),
                     [](const Finding& a, const Finding& b) { return a.seconds > b.seconds; });
    if (result.shutdown &&
        (result.findings.empty() || result.shutdown->seconds <= result.findings.back().seconds)) {
        result.findings.push_back(*std::exchange(result.shutdown, std::nullopt));
    }
}

}  // namespace waitscope::analysis
