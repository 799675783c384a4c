#pragma once

#include <functional>

#include "analysis/match/membership.h"
#include "analysis/match/pairing.h"
#include "analysis/patterns/collective.h"

namespace waitscope::analysis {

struct HostedOperation {
    Operation operation;
    uint32_t sequence;
};

// Brings the members' records of each collective operation together on some location, its host,
// and shows each timeline the operations that it hosts.
void assemble_operations(
    Partition& partition, Leftovers leftovers,
    const std::function<void(Timeline& host, std::span<const HostedOperation>)>& visit);

}  // namespace waitscope::analysis
