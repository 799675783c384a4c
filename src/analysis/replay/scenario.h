#pragma once

#include <optional>
#include <vector>

#include "analysis/by_location.h"
#include "analysis/replay/portions.h"

namespace waitscope::analysis {

// What a replay does with the calls of one call path that wait.
enum class GateRule : uint8_t {
    Wait,        // For all that they need.
    NeverWait,   // As if a lock were each thread's own.
    WaitAtLast,  // Only a location's last such call waits, as if results were fetched at the end.
    InBlocks,    // For the first of `blocks_of_a_message` parts of the work behind each message.
};

inline constexpr int blocks_of_a_message = 8;

// How a replayed run differs from the recorded one. What is empty changes nothing.
struct Scenario {
    // For each call path's own time, without its waits. The second are only for the chosen ranks.
    IdVector<CallPathId, double> factors{};
    IdVector<CallPathId, double> chosen_factors{};
    std::vector<bool> is_rank_chosen{};  // If it is empty, all are.
    IdVector<CallPathId, GateRule> rules{};
    std::optional<Table<Portion>> changes{};  // Work that has moved, in order of its calls.

    double factor_of(CallPathId path, ProcessId process) const {
        const bool is_chosen =
            !chosen_factors.empty() && (is_rank_chosen.empty() || is_rank_chosen[raw(process)]);
        return (factors.empty() ? 1 : factors[path]) * (is_chosen ? chosen_factors[path] : 1);
    }
};

}  // namespace waitscope::analysis
