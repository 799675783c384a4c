#include "analysis/clocks/estimate.h"

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>

#include "analysis/clocks/observe.h"
#include "analysis/clocks/pair_fit.h"

namespace waitscope::analysis {
namespace {

// A clock is named by the first process that reads it.
using ClockOf = IdVector<ProcessId, ProcessId>;

class HostViolations final : public ClockObserver {
public:
    HostViolations(const Partition& partition, const ClockOf& hosts)
        : partition_(partition), hosts_(hosts) {}

    void precedes(Moment earlier, Moment later, bool /*is_prompt*/) override {
        const ProcessId host = hosts_[partition_.process_of(later.location)];
        if (later.time < earlier.time && host == hosts_[partition_.process_of(earlier.location)]) {
            found[host] = true;
        }
    }

    FlatMap<ProcessId, bool> found;

private:
    const Partition& partition_;
    const ClockOf& hosts_;
};

ClockOf assign_clocks(const ClockTables& tables) {
    const Partition& partition = tables.partition;
    const auto& processes = partition.definitions().processes;
    std::map<std::string_view, ProcessId> first_on_host;
    ClockOf clocks;
    for (const ProcessId process : processes.ids()) {
        clocks.push_back(first_on_host.try_emplace(processes[process].host, process).first->second);
    }
    std::vector<uint32_t> violations(processes.size());
    for (const HostViolations& observer : observe_with<HostViolations>(tables, partition, clocks)) {
        observer.found.for_each([&](ProcessId host, bool /*found*/) { violations[raw(host)] = 1; });
    }
    violations = partition.exchange().sum_each(violations);
    for (const ProcessId process : processes.ids()) {
        clocks[process] = violations[raw(clocks[process])] > 0 ? process : clocks[process];
    }
    return clocks;
}

struct Span {
    ProcessId clock;
    Ticks first;
    Ticks last;

    double length() const { return static_cast<double>(std::max<Ticks>(1, last - first)); }
};

IdVector<ProcessId, Span> spans_of(const Partition& partition, const Locations& locations,
                                   const ClockOf& clocks) {
    std::vector<Span> own;
    for (const LocationId location : partition.locations()) {
        if (const LocationFacts& facts = locations[location]; facts.events > 0) {
            own.push_back(
                {clocks[partition.process_of(location)], facts.first_time, facts.last_time});
        }
    }
    IdVector<ProcessId, Span> spans(clocks.size(), {none<ProcessId>, 0, 0});
    for (const Span& span : partition.exchange().join(own)) {
        Span& whole = spans[span.clock];
        whole = whole.clock == none<ProcessId> ? span
                                               : Span{span.clock, std::min(whole.first, span.first),
                                                      std::max(whole.last, span.last)};
    }
    return spans;
}

// Keeps the most telling sample of each sort in each 32nd of the run.
class Sampler final : public ClockObserver {
public:
    enum class Sort : uint32_t { AtMost, AtLeast, JustUnder, JustOver, About };

    struct Key {
        ProcessId first;
        ProcessId second;
        Sort sort;
        uint32_t period;

        bool operator==(const Key&) const = default;
    };

    struct Row {
        Key key;
        Sample sample;

        auto merit() const {
            const bool lower_is_better = key.sort == Sort::AtMost || key.sort == Sort::JustUnder;
            return std::tuple(sample.error, lower_is_better ? sample.lead : -sample.lead,
                              sample.time);
        }
        auto order() const {
            return std::tuple(key.first, key.second, key.sort, key.period, merit());
        }
    };

    Sampler(const Partition& partition, const ClockOf& clocks,
            const IdVector<ProcessId, Span>& spans)
        : partition_(partition), clocks_(clocks), spans_(spans) {}

    void precedes(Moment earlier, Moment later, bool is_prompt) override {
        const bool is_forward = clock_of(earlier) < clock_of(later);
        add(earlier, later, is_forward ? Sort::AtMost : Sort::AtLeast, 0);
        if (is_prompt) {
            add(earlier, later, is_forward ? Sort::JustUnder : Sort::JustOver, 0);
        }
    }

    void coincide(Moment a, Moment b, Ticks error) override { add(a, b, Sort::About, error); }

    FlatMap<Key, Row> rows;

private:
    ProcessId clock_of(Moment moment) const {
        return clocks_[partition_.process_of(moment.location)];
    }

    void add(Moment a, Moment b, Sort sort, Ticks error) {
        if (clock_of(a) == clock_of(b)) {
            return;
        }
        if (clock_of(b) < clock_of(a)) {
            std::swap(a, b);
        }
        const Span& span = spans_[clock_of(a)];
        const double period =
            std::clamp(32 * static_cast<double>(a.time - span.first) / span.length(), 0.0, 31.0);
        const Row row{{clock_of(a), clock_of(b), sort, static_cast<uint32_t>(period)},
                      {static_cast<double>(a.time), static_cast<double>(b.time - a.time),
                       static_cast<double>(error)}};
        Row& best = *rows.insert(row.key, row);
        best = row.merit() < best.merit() ? row : best;
    }

    const Partition& partition_;
    const ClockOf& clocks_;
    const IdVector<ProcessId, Span>& spans_;
};

struct Link {
    ProcessId first;
    ProcessId second;
    Evidence evidence{};
    PairFit fit{};
};

std::vector<Link> fit_links(const ClockTables& tables, const ClockOf& clocks) {
    const Partition& partition = tables.partition;
    const IdVector<ProcessId, Span> spans = spans_of(partition, tables.locations, clocks);
    std::vector<Sampler::Row> rows;
    for (const Sampler& sampler : observe_with<Sampler>(tables, partition, clocks, spans)) {
        sampler.rows.for_each(
            [&](const Sampler::Key& /*key*/, const Sampler::Row& row) { rows.push_back(row); });
    }
    rows = partition.exchange().join(rows);
    std::sort(rows.begin(), rows.end(),
              [](const auto& a, const auto& b) { return a.order() < b.order(); });
    rows.erase(std::unique(rows.begin(), rows.end(),
                           [](const auto& a, const auto& b) { return a.key == b.key; }),
               rows.end());

    constexpr std::array lists{&Evidence::at_most, &Evidence::at_least, &Evidence::just_under,
                               &Evidence::just_over, &Evidence::about};
    std::vector<Link> links;
    for (const auto& [key, sample] : rows) {
        if (links.empty() || links.back().first != key.first || links.back().second != key.second) {
            links.push_back({key.first, key.second});
        }
        (links.back().evidence.*lists[raw(key.sort)]).push_back(sample);
    }
    const double latency = 1e-6 * static_cast<double>(partition.definitions().ticks_per_second);
    parallel_for(links.size(), [&](size_t index) {
        Link& link = links[index];
        link.fit = fit_pair(std::exchange(link.evidence, {}), spans[link.first].length(), latency);
    });
    return links;
}

// The correction of a link's other clock, given that of `known`.
Line across(const Link& link, ProcessId known, const Line& correction) {
    Line lead = link.fit.lead;
    if (known == link.first) {
        lead = {-lead.offset / (1 + lead.slope), -lead.slope / (1 + lead.slope)};
    }
    return {lead.offset + correction.at(lead.offset),
            std::clamp(lead.slope + correction.slope * (1 + lead.slope), -0.5, 0.5)};
}

// Reaches each clock over the links whose errors add up to least.
class Chain {
public:
    Chain(const std::vector<Link>& links, size_t processes)
        : corrections(processes), links_(links), links_of_(processes), reached_(processes) {
        for (size_t index = 0; index < links.size(); ++index) {
            links_of_[links[index].first].push_back(index);
            links_of_[links[index].second].push_back(index);
        }
    }

    void start_from(ProcessId clock) {
        if (reached_[clock] != 0) {
            return;
        }
        reach(clock, clock == ProcessId{} ? 0 : PairFit().error);
        while (!frontier_.empty()) {
            const auto [error, index, known] = frontier_.top();
            frontier_.pop();
            const ProcessId other =
                links_[index].first == known ? links_[index].second : links_[index].first;
            if (reached_[other] == 0) {
                corrections[other] = across(links_[index], known, corrections[known]);
                reach(other, error);
            }
        }
    }

    IdVector<ProcessId, Line> corrections;
    double largest_error = 0;

private:
    using Step = std::tuple<double, size_t, ProcessId>;

    void reach(ProcessId clock, double error) {
        reached_[clock] = 1;
        largest_error = std::max(largest_error, error);
        for (const size_t index : links_of_[clock]) {
            frontier_.emplace(error + links_[index].fit.error, index, clock);
        }
    }

    const std::vector<Link>& links_;
    IdVector<ProcessId, std::vector<size_t>> links_of_;
    IdVector<ProcessId, uint8_t> reached_;
    std::priority_queue<Step, std::vector<Step>, std::greater<>> frontier_;
};

}  // namespace

ClockEstimate estimate_clocks(const ClockTables& tables) {
    const ClockOf clocks = assign_clocks(tables);
    const std::vector<Link> links = fit_links(tables, clocks);
    Chain chain(links, clocks.size());
    ClockEstimate estimate;
    for (const ProcessId clock : clocks) {
        chain.start_from(clock);
        estimate.corrections.push_back(chain.corrections[clock]);
    }
    if (std::isfinite(chain.largest_error)) {
        estimate.uncertainty = chain.largest_error;
    }
    return estimate;
}

}  // namespace waitscope::analysis
