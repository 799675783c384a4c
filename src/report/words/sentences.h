#pragma once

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

}  // namespace waitscope::report
