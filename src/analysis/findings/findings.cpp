#include "analysis/findings/findings.h"

#include <algorithm>

#include "analysis/findings/breakdown.h"
#include "analysis/findings/call_sites.h"
#include "analysis/findings/inquiry.h"
#include "analysis/replay/what_if.h"

namespace waitscope::analysis {
namespace {

// Each round replays one trial for every inquiry that still has one. Returns the predictions of the
// other scenarios.
std::vector<Prediction> hold_inquiries(const Partition& partition, const Trials& trials,
                                       const std::vector<std::unique_ptr<Inquiry>>& inquiries,
                                       std::vector<Scenario> others) {
    std::vector<Inquiry*> asking;
    std::vector<Trial> asked;
    const auto note = [&](Inquiry* inquiry, std::optional<Trial> trial) {
        if (trial) {
            asking.push_back(inquiry);
            asked.push_back(std::move(*trial));
        }
    };
    for (const std::unique_ptr<Inquiry>& inquiry : inquiries) {
        note(inquiry.get(), inquiry->begin());
    }
    std::vector<Prediction> predictions;
    do {
        const std::vector<Outcome> outcomes =
            trials.run(std::exchange(asked, {}), std::exchange(others, {}), predictions);
        const std::vector<Inquiry*> answered = std::exchange(asking, {});
        for (size_t index = 0; index < answered.size(); ++index) {
            note(answered[index], answered[index]->learn(outcomes[index]));
        }
    } while (partition.exchange().sum(asked.size()) > 0);
    return predictions;
}

// Waiting at the end is kept apart while it would crowd out other findings.
void publish(std::vector<Draft> drafts, const CallSites& sites, Result& result) {
    for (Draft& draft : drafts) {
        Finding& finding = draft.finding;
        if (finding.cause) {
            const CallPathId callee = finding.contributions.front().callee;
            finding.cause->is_sampled = result.is_sampled(result.profile.region_of(
                callee != none<CallPathId> ? callee : finding.cause->path));
        }
        if (const auto site = sites.find(finding.wait_path); site != sites.end()) {
            finding.wait_place = site->second;
        }
        if (draft.topic == Topic::Shutdown) {
            result.shutdown = std::move(finding);
        } else {
            result.findings.push_back(std::move(finding));
        }
    }
    std::ranges::stable_sort(result.findings, std::greater<>(), &Finding::seconds);
    if (result.shutdown &&
        (result.findings.empty() || result.shutdown->seconds <= result.findings.back().seconds)) {
        result.findings.push_back(*std::exchange(result.shutdown, std::nullopt));
    }
}

// POP splits only a plain MPI program's communication efficiency in this way.
void take_ideal_network(const Prediction& ideal, Result& result) {
    Efficiency& efficiency = result.efficiency;
    result.ideal_network_gain = -ideal.whole_run;
    if (efficiency.seconds > 0 && !efficiency.mpi) {
        const double communication = efficiency.overall.communication;
        const double transfer =
            std::clamp(1 + ideal.until_finalize / efficiency.seconds, communication, 1.0);
        efficiency.transfer = transfer;
        efficiency.serialisation = transfer > 0 ? communication / transfer : 1;
    }
}

std::vector<double> in_seconds(const Definitions& definitions, std::vector<double> ticks) {
    for (double& each : ticks) {
        each = definitions.seconds(each);
    }
    return ticks;
}

}  // namespace

void add_findings(const Partition& partition, const RegionCatalog& regions, const Causes& causes,
                  Result& result, Column<StepSpan>& step_spans) {
    const Definitions& definitions = partition.definitions();
    const Scan& scan = causes.scan;
    const Peers ranks = ranks_as_peers(partition, scan.calls);
    const Phases phases = find_phases(partition, scan.calls, ranks, blocks_in_mpi);
    const Steps steps = find_steps(partition, scan, ranks, phases, step_spans);
    if (steps.count > 0) {
        result.steps = {steps.count, definitions.seconds(static_cast<double>(steps.length)),
                        steps.path};
    }

    // The other partitions' profiles have no values, so they find nothing.
    const PathFacts paths(result.profile,
                          in_seconds(definitions, time_in_set_up(partition, scan.calls, steps)));
    const Plan plan =
        plan_subjects(paths, threshold_of_findings(paths, result.run)).shared(partition.exchange());
    const Tally tally = tally_causes(causes.delays, causes.long_term, causes.ledgers, plan, steps);
    std::vector<Draft> drafts = draft_findings(definitions, result, paths, plan, tally, steps);

    const Evidence evidence{definitions, paths, result.run.seconds};
    std::vector<std::unique_ptr<Inquiry>> inquiries;
    inquiries.reserve(drafts.size());
    for (Draft& draft : drafts) {
        inquiries.push_back(inquire_into(evidence, draft));
    }
    std::vector<Scenario> others;
    if (Scenario ideal = with_ideal_network(regions, scan.calls.tree, {}); !ideal.factors.empty()) {
        others.push_back(std::move(ideal));
    }
    const Trials trials(partition, scan, causes.graph, ranks, phases);
    for (const Prediction& ideal :
         hold_inquiries(partition, trials, inquiries, std::move(others))) {
        take_ideal_network(ideal, result);
    }
    if (partition.options().keeps_timeline) {
        for (Draft& draft : drafts) {
            draft.finding.breakdown = break_down(definitions, paths, tally, draft);
        }
    }
    publish(std::move(drafts), gather_call_sites(partition, scan.calls), result);
}

}  // namespace waitscope::analysis
