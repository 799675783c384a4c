#pragma once

#include <memory>

#include "analysis/findings/drafts.h"
#include "analysis/findings/trials.h"

namespace waitscope::analysis {

// What inquiries may look at.
struct Evidence {
    const Definitions& definitions;
    const PathFacts& paths;
    double run_seconds;

    // A gain that a user would notice.
    bool is_worth_having(double gain) const { return gain >= 0.005 * run_seconds; }
};

// Decides one finding's kind and cure. It may ask for replays, each after seeing the last.
class Inquiry {
public:
    Inquiry(const Evidence& evidence, Draft& draft) : evidence_(evidence), draft_(draft) {}
    virtual ~Inquiry() = default;

    virtual std::optional<Trial> begin() = 0;
    // By default, the cure's gain is the finding's.
    virtual std::optional<Trial> learn(const Outcome& outcome) {
        take_gain(outcome.gain);
        return std::nullopt;
    }

protected:
    void take_gain(double gain) const {
        draft_.finding.gain = gain;
        draft_.finding.is_advised = evidence_.is_worth_having(gain);
    }

    const Evidence& evidence_;
    Draft& draft_;
};

std::unique_ptr<Inquiry> inquire_into(const Evidence& evidence, Draft& draft);

// For work that others wait for, among ranks or among threads.
std::unique_ptr<Inquiry> inquire_into_work(const Evidence& evidence, Draft& draft);

// The same where they wait for its results, and not for a partner to arrive: in a pool or a queue.
std::unique_ptr<Inquiry> inquire_into_wakeups(const Evidence& evidence, Draft& draft);

}  // namespace waitscope::analysis
