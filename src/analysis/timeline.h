#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/details.h"
#include "analysis/device_records.h"
#include "analysis/ledger.h"
#include "analysis/wait.h"

namespace waitscope::analysis {

// A stretch of a location, between the cuts of two calls.
struct Stretch {
    CallId from;  // None for the location's start.
    CallId to;    // None for its end.
};

// Where a location was when its events ended.
struct Ending {
    LocalPathId path = none<LocalPathId>;  // None if it had left all calls.
    std::vector<Pending> pending;
    std::optional<Envelope> open_send;  // If the call is a blocking send.
};

// What the analysis keeps of a location: its profile and its synchronisation, but not its events.
struct Timeline : Records {
    LocationId location{};
    uint64_t events = 0;
    uint64_t samples = 0;
    Ticks first_time = 0;
    Ticks last_time = 0;
    bool has_clock_offsets = false;
    uint32_t gaps = 0;                // How often recording was switched off and on again.
    uint32_t sequence = no_sequence;  // Of the event that is being scanned, if it says.
    bool has_program_end = false;

    IdVector<LocalPathId, LocalPath> paths;
    IdVector<LocalPathId, CallPathId> global_paths;  // Set once all locations are scanned.
    BasicLedger<LocalPathId> scanned;                // Moves to `ledger` then.
    std::vector<Polls> polls;                        // In order of `for_call`.
    std::vector<LooseEnd> loose_ends;
    std::vector<OneSided> one_sided;
    std::map<CommId, std::vector<Fork>> forks;
    std::vector<TeamEvent> team_events;
    std::vector<LockEvent> lock_events;
    std::vector<ThreadEvent> thread_events;
    DeviceActivity device;
    std::vector<Stretch> serial_stretches;  // Of a process's first thread.
    bool is_worker = false;                 // Of an OpenMP team.
    bool is_pthread = false;
    Stretch working{none<CallId>, none<CallId>};  // From MPI_Init to MPI_Finalize.
    uint32_t finalize_order = 0;
    Ending ending;

    std::vector<Wait> waits;
    // When a loop of polls stopped waiting, by the order of its wait. It may have worked meanwhile.
    std::map<uint32_t, Ticks> polled_until;
    // When the waits at a point began, by its order, if that was not at the Enter of its call.
    FlatMap<uint32_t, Ticks> late_starts;
    std::vector<SyncPoint> sync_points;
    std::vector<Origin> origins;
    std::optional<Origin> beginning;   // Of a thread that drives a device, if nothing is known to.
    std::vector<Envelope> unreceived;  // The envelopes of unmatched sends to this process.
    LocationDetails details;
    Ledger ledger;
    trace::Problems problems;

    CallPathId path_of(Point point) const { return global_paths[calls[point.call].path]; }
    const RegionTraits& traits_of(Point point) const {
        return paths[calls[point.call].path].traits;
    }

    // The waits of one call follow each other. They must be in order.
    Ticks start_of(size_t wait) const {
        const Point point = waits[wait].point;
        const Ticks* late = late_starts.find(point.order);
        Ticks start = late != nullptr ? *late : calls[point.call].enter;
        for (; wait > 0 && waits[wait - 1].point.call == point.call; --wait) {
            start += waits[wait - 1].duration;
        }
        return start;
    }

    std::span<const uint32_t> times_in(Stretch stretch) const {
        const size_t first = stretch.from == none<CallId> ? 0 : calls[stretch.from].log_size;
        const size_t last =
            stretch.to == none<CallId> ? time_log.size() : calls[stretch.to].log_size;
        return std::span(time_log).subspan(first, std::max(first, last) - first);
    }

    template <class Number>
    void charge(MetricId metric, Point point, Number amount) {
        ledger.charge(metric, path_of(point), amount);
    }

    // A short list's slack shares its pages with other data, and so costs memory.
    void fit_waits(size_t more_to_come) {
        if (waits.size() + more_to_come < std::min<size_t>(waits.capacity(), 4096)) {
            std::vector<Wait> fitting;
            fitting.reserve(waits.size() + more_to_come);
            fitting = waits;
            waits.swap(fitting);
        }
    }

    void add_wait(const Wait& wait) {
        const CallPathId path = waits.emplace_back(wait).path = path_of(wait.point);
        ledger.charge(wait.metric, path, wait.duration);
    }
};

}  // namespace waitscope::analysis
