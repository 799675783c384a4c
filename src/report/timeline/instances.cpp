#include "report/timeline/instances.h"

#include <algorithm>

#include "report/timeline/why.h"

namespace waitscope::report {
namespace {

using analysis::WaitName;

constexpr size_t most_instances = 3;
constexpr size_t most_steps = 24;

struct Candidate {
    size_t number;
    size_t finding;
    WaitName name;
    WaitSpan span;
};

// Only the first partition has the findings.
std::vector<Candidate> candidates_of(const analysis::Result& result) {
    std::vector<Candidate> candidates;
    const std::vector<const analysis::Finding*> findings = result.findings_with_shutdown();
    for (size_t index = 0; index < findings.size(); ++index) {
        for (const WaitName name : findings[index]->worst_waits) {
            candidates.push_back({candidates.size(), index, name, {}});
        }
    }
    return candidates;
}

std::vector<Candidate> drawn_candidates(const formats::Scene& scene) {
    exchange::Exchange& exchange = scene.partition().exchange();
    std::vector<Candidate> own;
    for (Candidate candidate : exchange.broadcast(candidates_of(scene.result()))) {
        const auto [location, index] = candidate.name;
        if (!scene.partition().locations().contains(location)) {
            continue;
        }
        const trace::Ticks start = scene.analysis().delays().waits[location][index].start;
        if (const auto span = wait_at(scene.waits(location), scene.nanoseconds(start))) {
            candidate.span = *span;
            own.push_back(candidate);
        }
    }
    std::vector<Candidate> all = exchange.join(own);
    std::ranges::sort(all, {}, &Candidate::number);
    return all;
}

std::vector<WorstWait> choose(const std::vector<Candidate>& candidates) {
    std::vector<WorstWait> chosen;
    for (const Candidate& candidate : candidates) {
        const WaitSpan& wait = candidate.span;
        const auto first = std::ranges::find(chosen, candidate.finding, &WorstWait::finding);
        const bool is_new = std::none_of(first, chosen.end(), [&](const WorstWait& other) {
            return wait.start < other.wait.end && other.wait.start < wait.end;
        });
        if (is_new && static_cast<size_t>(chosen.end() - first) < most_instances) {
            const LocationId location = candidate.name.location;
            chosen.push_back({candidate.finding, location, wait, wait.start, {location}});
        }
    }
    std::ranges::stable_sort(chosen, {}, [](const WorstWait& worst) {
        return std::pair(worst.finding, worst.wait.start - worst.wait.end);
    });
    return chosen;
}

// How far a chain has been followed.
struct ChainEnd {
    size_t worst;
    std::optional<WaitName> next;
    LocationId causer{};
    Nanoseconds since = 0;
};

// Each partition takes the chains one step on that have got to its locations.
std::vector<ChainEnd> follow(const formats::Scene& scene, const std::vector<ChainEnd>& ends) {
    std::vector<ChainEnd> own;
    std::vector<WaitName> names;
    for (const ChainEnd& end : ends) {
        if (end.next && scene.partition().locations().contains(end.next->location)) {
            own.push_back(end);
            names.push_back(*end.next);
        }
    }
    const analysis::DelayTables tables = scene.analysis().delays();
    const std::vector<analysis::Explanation> delays =
        analysis::explain(tables, scene.scan().locations, names);
    for (size_t index = 0; index < own.size(); ++index) {
        own[index].next = delays[index].totals.next;
        own[index].causer = tables.waits[names[index].location][names[index].index].cause.location;
        own[index].since = scene.nanoseconds(delays[index].totals.since);
    }
    return scene.partition().exchange().join(own);
}

}  // namespace

std::vector<WorstWait> find_worst_waits(const formats::Scene& scene) {
    std::vector<WorstWait> found = choose(drawn_candidates(scene));
    std::vector<ChainEnd> ends;
    for (size_t index = 0; index < found.size(); ++index) {
        if (const WorstWait& worst = found[index]; worst.wait.index != WaitSpan::untraced) {
            ends.push_back({index, WaitName{worst.location, worst.wait.index}});
        }
    }
    for (size_t step = 0; step < most_steps && !ends.empty(); ++step) {
        ends = follow(scene, ends);
        for (const ChainEnd& end : ends) {
            WorstWait& worst = found[end.worst];
            worst.since = std::min(worst.since, end.since);
            if (std::ranges::find(worst.chain, end.causer) == worst.chain.end()) {
                worst.chain.push_back(end.causer);
            }
        }
    }
    return found;
}

}  // namespace waitscope::report
