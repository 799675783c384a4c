#pragma once

#include <string>

#include "analysis/timeline.h"

namespace waitscope::analysis {

// Who takes part in a series of collectives.
class Membership {
public:
    static constexpr uint32_t outsider = UINT32_MAX;

    Membership(const Definitions& definitions, Series series);

    // False where nobody can wait, or the members are not known.
    bool is_searched() const;
    uint32_t size() const;
    // Orders the members of an operation.
    uint32_t rank_of(ProcessId process) const;
    // Turns the root that a record names into such a rank.
    uint32_t root_of(uint32_t recorded) const;
    // "operation 12 on MPI_COMM_WORLD"
    std::string describe(uint32_t sequence) const;

private:
    const Definitions& definitions_;
    Series series_;
    const trace::Comm* comm_ = nullptr;  // Null for a world, and for an undefined communicator.
};

}  // namespace waitscope::analysis
