#pragma once

#include "report/timeline/span.h"

namespace waitscope::report {

// From a sender or a causer to a receiver or a waiter.
struct Flow {
    uint64_t bytes = 0;
    uint64_t messages = 0;
    Nanoseconds waited = 0;

    Flow& operator+=(const Flow& other) {
        bytes += other.bytes;
        messages += other.messages;
        waited += other.waited;
        return *this;
    }
};

struct RankPair {
    trace::ProcessId from;
    trace::ProcessId to;
    Flow flow;
};

// A member's part in a collective that has a root counts as a message from or to the root.
struct Traffic {
    size_t group = 1;  // So many ranks share a row of the matrix, and a column.
    size_t side = 0;
    std::vector<Flow> matrix;  // By rows. A row is a sender or a causer.

    std::vector<RankPair> pairs;  // The largest by each measure, in order of their ranks.
    uint64_t all_pairs = 0;

    std::vector<uint64_t> sizes;  // Entry n counts the messages whose size has n binary digits.
    // These two are in neither the matrix nor the pairs.
    Nanoseconds waited_within_ranks = 0;
    uint64_t bytes_without_root = 0;  // Sent in the other collectives.
};

// All partitions must call it together, and the first one gets all.
Traffic measure_traffic(const formats::Scene& scene);

}  // namespace waitscope::report
