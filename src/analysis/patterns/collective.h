#pragma once

#include <span>
#include <vector>

#include "analysis/timeline.h"

namespace waitscope::analysis {

struct Member {
    Ticks begin;
    Ticks end;
    Place place;
    bool sent;
    bool received;
};

// One collective operation, with its members in order of rank.
struct Operation {
    Series::Kind kind;
    trace::CollectiveOp op;
    uint32_t root;
    std::span<const Member> members;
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
};

Synchronisation synchronisation_of(const Operation& operation);

}  // namespace waitscope::analysis
