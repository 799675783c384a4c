#pragma once

#include <span>
#include <string>

#include "analysis/tables/members.h"

namespace waitscope::analysis {

// Who takes part in a series of collectives.
class Membership {
public:
    static constexpr uint32_t outsider = UINT32_MAX;

    Membership(const Definitions& definitions, Series series);

    // False where nobody can wait, or the members are not known.
    bool is_searched() const;
    uint32_t size() const;
    // Orders the members of an operation. An inter-communicator's second group follows its first.
    uint32_t rank_of(ProcessId process) const;
    uint32_t first_group_size() const;
    std::span<const trace::GridDimension> grid() const;
    std::span<const std::vector<uint32_t>> neighbours() const;
    Partners as_partners() const;
    // Turns the root that a record names into such a rank.
    uint32_t root_of(uint32_t recorded) const;
    // "operation 12 on MPI_COMM_WORLD"
    std::string describe(uint32_t sequence) const;

private:
    bool is_world() const { return series_.kind >= Series::Kind::Init; }

    const Definitions& definitions_;
    Series series_;
    CommId comm_id_ = none<CommId>;
    const trace::Comm* comm_ = nullptr;  // Null for a world, and for an undefined communicator.
};

}  // namespace waitscope::analysis
