#pragma once

#include "analysis/causes/delay_kind.h"
#include "report/words/finding_words.h"
#include "report/words/parties.h"

namespace waitscope::report {

inline bool is_serious_contention(const analysis::Result& result,
                                  const analysis::Finding& finding) {
    constexpr double serious_share = 0.05;
    return finding.contention && finding.contention->seconds >= serious_share * result.all_time();
}

// What a finding's sentences are made from.
struct Subject {
    const analysis::Result& result;
    const analysis::Finding& finding;
    Parties parties;

    // A partner without a core makes a runtime's calls long too, and nothing shows that in them.
    bool may_follow_from_lost_cpu() const {
        const bool is_in_runtime = finding.kind == analysis::FindingKind::Transfer ||
                                   finding.kind == analysis::FindingKind::Runtime;
        return is_in_runtime &&
               std::ranges::any_of(result.findings, [&](const analysis::Finding& other) {
                   return is_serious_contention(result, other);
               });
    }

    // That of a transfer.
    std::string library() const {
        const bool is_gloo =
            finding.metric == "gloo_time"_metric || finding.metric == "gloo_collective_wait"_metric;
        return is_gloo ? "gloo" : "MPI";
    }

    // The waiters need the results of a pool's or a queue's work.
    bool is_of_wakeups() const {
        return analysis::delay_kind_of(finding.metric) == analysis::DelayKind::Wakeup;
    }

    // Whether the largest contribution is nearly the whole cause.
    bool has_one_function() const {
        return finding.contributions.size() < 2 ||
               finding.contributions.front().seconds >= 0.85 * finding.seconds;
    }
};

// These are empty where nothing particular is known.
std::string reason_for(const Subject& subject);
std::string advice_for(const Subject& subject);
std::string gain_of(const Subject& subject);
std::vector<FindingWords::Replay> replays_of(const Subject& subject);

}  // namespace waitscope::report
