#pragma once

#include <cstdint>
#include <span>

#include "trace/events.h"

namespace waitscope::record {

// The PAPI events and resource usage of one thread, as --counters names them.
class Counters {
public:
    // Defines those that this machine has, and leaves a note about the others. Once for a process.
    static void choose();
    static trace::MetricRef ref();
    // Null if there are none.
    static Counters* start();
    ~Counters();

    // What was counted since the last reading.
    std::span<const trace::TypedValue> read();

    static constexpr size_t most = 32;

private:
    int event_set_ = -1;
    long long last_[most] = {};
    trace::TypedValue values_[most] = {};
};

}  // namespace waitscope::record
