#pragma once

#include <span>
#include <vector>

#include "analysis/region_traits.h"
#include "analysis/tables/mpi.h"

namespace waitscope::analysis {

// What the host of an operation knows of one of its members.
struct Participant {
    Ticks begin;
    Ticks end;
    LocationId location;
    uint32_t index;  // Among its location's collectives.
    LocalPoint start;
    LocalPoint completion;
    bool sent;
    bool received;
};

// One collective operation, with its members in order of rank.
struct Operation {
    Series series;
    uint32_t sequence;
    trace::CollectiveOp op;
    CallKind call;
    uint32_t root;
    std::span<const Participant> members;
    uint32_t first_group_size;  // Less than all only on an inter-communicator.
    std::span<const trace::GridDimension> grid;
    std::span<const std::vector<uint32_t>> neighbours;  // Of each member, in a graph topology.
};

// One member's part in a synchronisation.
struct Role {
    uint32_t member;
    uint32_t causer;  // The member whose arrival it needed.
    Ticks wait;
    Ticks completion;  // Spent after the wait, and after the first participant had left.
};

struct Synchronisation {
    MetricId wait_metric = none<MetricId>;
    MetricId completion_metric = none<MetricId>;
    std::vector<Role> roles{};  // Empty if no member depended on another.
    bool is_mutual = true;      // All of `roles` are in step with each other, not only in pairs.

    // Whether MPI guarantees that no member ends before its causer has begun.
    bool is_binding() const {
        return wait_metric != none<MetricId> && wait_metric != "mpi_finalize_wait"_metric &&
               profile::spec_of(wait_metric).relation == profile::Relation::Wait;
    }
};

// Of a member of a neighbourhood collective.
std::vector<uint32_t> neighbours_of(const Operation& operation, uint32_t rank);

// Includes the patterns that Scalasca does not have; their metrics say so.
Synchronisation synchronisation_of(const Operation& operation);

}  // namespace waitscope::analysis
