#pragma once

#include <optional>
#include <span>

#include "report/timeline/span.h"

namespace waitscope::report {

// Here in nanoseconds.
using analysis::WaitSpan;

// A message or a launch, at the location where it arrives.
struct Link {
    Nanoseconds sent;
    Nanoseconds received;
    LocationId from;
    bool is_launch;
};

// What the analysis adds to a location's calls.
struct Marks {
    std::vector<WaitSpan> waits;
    std::vector<Link> links;  // In order of arrival.
};

Marks marks_of(const formats::Scene& scene, LocationId location);

// Where to look for the cause of a wait.
struct Lead {
    Nanoseconds since;  // When the waiter and its causer were last in step.
    const WaitSpan*
        next;  // A wait of the causer's, if it was late more from waiting than from work.
};

// Every location's marks, wherever they are kept.
class MarkTable {
public:
    explicit MarkTable(const profile::Profile& profile);

    void set(LocationId location, std::span<const WaitSpan> waits, std::span<const Link> links);

    std::span<const WaitSpan> waits(LocationId location) const { return waits_[location]; }
    // Those that arrive in the window.
    std::span<const Link> links(LocationId location, Nanoseconds from, Nanoseconds to) const;
    // Those that leave in it and arrive after it, up to the first that also leaves after it.
    std::vector<Link> links_beyond(LocationId location, Nanoseconds from, Nanoseconds to) const;
    const WaitSpan* find_wait(LocationId location, const Span& span) const;
    // One step of what the delay costs sum up. `wait` must be in the table.
    Lead lead_of(LocationId location, const WaitSpan& wait) const;

private:
    enum class Meeting : uint8_t { OfTwo, OfThreads, OfRanks };

    Nanoseconds last_in_step(std::span<const WaitSpan> earlier, LocationId self,
                             LocationId other) const;

    IdVector<LocationId, trace::LocationKind> kinds_;
    IdVector<LocationId, uint32_t> ranks_;
    IdVector<profile::MetricId, Meeting> meetings_;
    IdVector<LocationId, std::span<const WaitSpan>> waits_;
    IdVector<LocationId, std::span<const Link>> links_;
};

}  // namespace waitscope::report
