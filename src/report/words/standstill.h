#pragma once

#include <string>
#include <vector>

#include "analysis/result.h"

namespace waitscope::report {

// Threads that are in the same place.
struct GroupWords {
    std::string headline;
    std::string waits_for;           // May be empty.
    std::vector<std::string> stack;  // The innermost frame first.
    bool holds_up;
};

struct StandstillWords {
    std::string holders;             // A sentence on who holds up the rest. May be empty.
    std::vector<GroupWords> groups;  // Those that matter most come first.
    std::string others;              // A sentence on the groups that are left out. May be empty.
};

StandstillWords words_for_standstill(const analysis::Result& result);

}  // namespace waitscope::report
