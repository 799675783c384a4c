#include "analysis/findings/breakdown.h"

namespace waitscope::analysis {
namespace {

using Cells = Breakdown::Cells;

// The rows come in the order in which threads have finished. Whole ticks add up alike in any order.
Cells in_seconds(const Definitions& definitions, Cells ticks) {
    Cells cells = profile::combined(std::move(ticks), profile::Fold::Sum);
    for (profile::Cell& cell : cells) {
        cell.value = definitions.seconds(cell.value);
    }
    return cells;
}

void add_waits(const Definitions& definitions, const Tally& tally, SubjectId subject,
               Breakdown& breakdown) {
    std::map<MetricId, Cells> direct;
    Cells further;
    Cells passed_on;
    for (const Tally::Waiter& row : tally.waiters) {
        if (row.subject != subject) {
            continue;
        }
        if (row.ticks > 0) {
            (Delay::is_free(row.metric) ? passed_on : direct[row.metric])
                .push_back({row.path, row.location, row.ticks});
        }
        if (row.chained > 0) {
            further.push_back({row.path, row.location, row.chained});
        }
    }
    for (auto& [metric, cells] : direct) {
        breakdown.waits[metric] = in_seconds(definitions, std::move(cells));
    }
    breakdown.further_waits = in_seconds(definitions, std::move(further));
    breakdown.passed_on = in_seconds(definitions, std::move(passed_on));
}

std::vector<Cells> causes_of(const Definitions& definitions, const Tally& tally,
                             const Draft& draft) {
    Cells shares;
    for (const Tally::Share& row : tally.shares) {
        if (row.subject == draft.subject && row.ticks > 0) {
            shares.push_back({row.path, row.location, row.ticks});
        }
    }
    const std::vector<Contribution>& contributions = draft.contributions.list();
    std::vector<Cells> causes(contributions.size());
    for (const profile::Cell& cell :
         profile::sum(in_seconds(definitions, std::move(shares)), draft.own_losses)) {
        if (const Contribution* part = draft.contributions.of(cell.path)) {
            causes[part - contributions.data()].push_back(cell);
        }
    }
    return causes;
}

// A long function with a small part in the finding would hide the cause, and so would a call in
// which a thread has lost its core only now and then.
std::vector<CallPathId> main_paths(const PathFacts& paths, const Draft& draft) {
    const Contributions& contributions = draft.contributions;
    const double least = std::min(contributions.total() / 20, contributions.list().front().seconds);
    std::vector<CallPathId> main;
    for (const CallPathId path : paths.profile().paths.ids()) {
        const Contribution* part = contributions.of(path);
        const bool fits_topic =
            draft.topic != Topic::LostCpu || paths.role(path) == PathRole::LostCpu;
        if (part != nullptr && part->seconds >= least && fits_topic) {
            main.push_back(path);
        }
    }
    return main;
}

}  // namespace

Breakdown break_down(const Definitions& definitions, const PathFacts& paths, const Tally& tally,
                     const Draft& draft) {
    Breakdown breakdown;
    add_waits(definitions, tally, draft.subject, breakdown);
    breakdown.own_losses = draft.own_losses;
    if (!draft.finding.cause) {
        return breakdown;
    }
    breakdown.causes = causes_of(definitions, tally, draft);
    breakdown.work_paths =
        draft.compared_work.empty() ? main_paths(paths, draft) : draft.compared_work;
    std::ranges::copy_if(paths.own_time(), std::back_inserter(breakdown.work),
                         [&](const profile::Cell& cell) {
                             return std::ranges::binary_search(breakdown.work_paths, cell.path);
                         });
    return breakdown;
}

}  // namespace waitscope::analysis
