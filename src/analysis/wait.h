#pragma once

#include "analysis/records.h"

// What matching finds, and all that the critical path and the delay costs work on.

namespace waitscope::analysis {

// Who else was in step with a location at one of its points.
class Partners {
public:
    enum class Kind : uint8_t { Process, Thread, Team, Comm, World, Subset, Kernels };

    Partners() = default;
    Partners(Kind kind, uint64_t id) : bits_(uint64_t{raw(kind)} << 56 | id) {}

    Kind kind() const { return static_cast<Kind>(bits_ >> 56); }
    uint64_t id() const { return bits_ << 8 >> 8; }
    bool operator==(const Partners&) const = default;

private:
    uint64_t bits_ = 0;
};

struct SyncPoint {
    Point point;
    Partners partners;
    Ticks tail;  // How much of the call was left once the partners were in step.
};

// The one kind of wait: time lost at a point, until another location reached its `cause`.
struct Wait {
    // How the two sides were last in step, which is from where their work is compared.
    enum class Since : uint8_t {
        Pair,        // The wait itself brings two processes in step.
        ThreadPair,  // Or two threads.
        Collective,  // Its operation has points of its own.
        Team,        // The team `detail` was, at its last barrier or fork.
        Kernels,     // Their streams were, at the last collective kernel of the series `detail`.
        Section,     // They were not. All that the cause did from its call `detail` on counts.
    };

    Ticks duration = 0;
    Point point;
    Place cause;
    MetricId metric;
    Since since = Since::Pair;
    uint32_t detail = 0;
    CallPathId path{};  // That of its point; the timeline sets it.
    Ticks tail = 0;     // These two are for a pair's points.
    Ticks cause_tail = 0;
    // What it adds to the statistics. A collective is one instance, which its longest wait carries.
    Ticks instance = duration;
};

// A point from which a location's work goes back to another's without any wait, as at a fork.
struct Origin {
    static constexpr Ticks at_its_cut = INT64_MIN;

    Point point;
    Place from;  // Without a location at MPI_Init, where the critical path begins.
    // If that is not the cut of `from` but a later moment, as within a launch that is still
    // running.
    Ticks moment = at_its_cut;
};

}  // namespace waitscope::analysis
