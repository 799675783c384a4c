#pragma once

#include <optional>

#include "analysis/by_location.h"
#include "analysis/tables/calls.h"
#include "analysis/tables/mpi.h"

namespace waitscope::analysis {

// What the recorder says of a thread that was cut short.
struct StopRecord {
    trace::stopped::Life life;
    trace::stopped::Habit habit;
    double seconds_in_place;
    double seconds_without_progress;
};

// Where a location was when its events ended.
struct Ending {
    LocalPathId path = none<LocalPathId>;  // None if it had left all calls.
    trace::ContextId context = none<trace::ContextId>;
    std::optional<StopRecord> stop;
    uint32_t sequence = trace::pending::any;  // Of the thread's creation, by which it is joined.
    std::vector<Pending> pending;
    std::optional<Envelope> open_send;  // If the call is a blocking send.
};

// What the scan has learnt of a location as a whole.
struct LocationFacts {
    uint64_t events = 0;
    uint64_t samples = 0;
    Ticks first_time = 0;
    Ticks last_time = 0;
    uint32_t gaps = 0;  // How often recording was switched off and on again.
    bool has_clock_offsets = false;
    bool has_program_end = false;
    bool is_worker = false;  // Of an OpenMP team.
    bool is_pthread = false;
    bool is_service = false;                           // It idles by design.
    CallInterval working{none<CallId>, none<CallId>};  // From MPI_Init to MPI_Finalize.
    uint32_t finalize_order = 0;
    Ending ending;
};

using Locations = ByLocation<LocationFacts>;

// From the end of MPI_Init to the start of MPI_Finalize, or else from the first event to the last.
inline Ticks working_ticks(const LocationFacts& facts, const CallTable& calls) {
    const auto [init, finalize] = facts.working;
    return (finalize == none<CallId> ? facts.last_time : calls[finalize].enter) -
           (init == none<CallId> ? facts.first_time : calls[init].leave);
}

}  // namespace waitscope::analysis
