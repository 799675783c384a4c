#pragma once

#include <span>

#include "analysis/hang/standstill.h"

// The messages of the problems `deadlock` and `blocked_at_end`.
namespace waitscope::analysis {

// `cycle` has indices of the standstill's threads.
std::string describe_cycle(const Definitions& definitions, const Standstill& standstill,
                           std::span<const size_t> cycle);

struct Blocked {
    std::string text;
    uint64_t processes;
};

Blocked describe_blocked(const Definitions& definitions, const Standstill& standstill);

}  // namespace waitscope::analysis
