#pragma once

#include <tuple>

#include "analysis/by_location.h"
#include "analysis/tables/points.h"

namespace waitscope::analysis {

// Who else was in step with a location at one of its points.
class Partners {
public:
    enum class Kind : uint8_t { Process, Thread, Team, Comm, World, Subset, Kernels };

    static constexpr uint64_t largest_id = (uint64_t{1} << 56) - 1;

    Partners() = default;
    Partners(Kind kind, uint64_t id) : bits_(uint64_t{raw(kind)} << 56 | id) {}

    Kind kind() const { return static_cast<Kind>(bits_ >> 56); }
    uint64_t id() const { return bits_ & largest_id; }
    bool operator==(const Partners&) const = default;
    bool operator<(const Partners& other) const { return bits_ < other.bits_; }

private:
    uint64_t bits_ = 0;
};

// A point at which a location was in step with others. Their work is compared from there on.
struct Meeting {
    LocalPoint point;
    Partners partners;
    Ticks tail;  // How much of the call was left once the partners were in step.

    bool is_before(const Meeting& other) const {
        if (point.order != other.point.order) {
            return point.order < other.point.order;
        }
        return std::tie(tail, partners) < std::tie(other.tail, other.partners);
    }
};

// A wait state: time lost at a point, until another location reached its `cause`.
struct Wait {
    // How the two sides were last in step.
    enum class Since : uint8_t {
        Pair,        // The wait itself brings two processes in step.
        ThreadPair,  // Or two threads.
        Collective,  // Its operation has meetings of its own.
        Team,        // The team `detail` was, at its last barrier or fork.
        Kernels,     // They were at the last collective of the series `detail`, of NCCL or gloo.
        Section,     // They were not. All that the cause did from its call `detail` on counts.
    };

    static constexpr Ticks at_enter = INT64_MIN;

    Ticks duration = 0;
    LocalPoint point;
    SyncPoint cause;
    MetricId metric;
    Since since = Since::Pair;
    uint32_t detail = 0;
    CallPathId path{};  // That of its point. It is set when the waits are merged.
    Ticks tail = 0;     // As in a Meeting, for the two sides of a pair.
    Ticks cause_tail = 0;
    // What it adds to the statistics. A collective is one instance, which its longest wait carries.
    Ticks instance = duration;
    // A pattern sets this only if the call did not wait from its Enter on. Merging completes it.
    Ticks start = at_enter;
};

// A location could not pass `point` before another had reached `cause`, whether it waited for that
// or not. Messages and the members of collectives are dependencies too, in tables of their own.
struct Dependency {
    enum class Kind : uint8_t {
        // Work that goes back to another location's without any wait, as after a fork or a launch.
        // At MPI_Init, where the critical path begins, its cause has no location.
        Origin,
        // The same for the very start of a thread that drives a device, if nothing else is known.
        Beginning,
        Epoch,  // Of one-sided communication.
        Barrier,
        Lock,
        Join,
        Device,
    };

    static constexpr Ticks at_checkpoint = INT64_MIN;

    Kind kind;
    LocalPoint point;
    SyncPoint cause;
    // The moment within the cause's call, as for a kernel that starts while its launch still runs.
    // An epoch always has one, since its cause may be in another partition.
    Ticks moment = at_checkpoint;
};

// When a loop of polls stopped waiting. It may have worked between them.
struct PollingEnd {
    uint32_t order;  // Of its wait's point.
    Ticks time;
};

// What each search for wait states makes. Once they are merged, rows are in order of their points.
struct WaitTables {
    explicit WaitTables(const Partition& partition)
        : waits(partition), dependencies(partition), meetings(partition), polling_ends(partition) {}

    Table<Wait> waits;
    Table<Dependency> dependencies;
    Table<Meeting> meetings;  // Apart from those of pairs, which follow from the waits.
    Table<PollingEnd> polling_ends;

    // Adds the dependency, and the wait too if it has a length.
    void add(LocationId location, Dependency::Kind kind, const Wait& wait,
             Ticks moment = Dependency::at_checkpoint) {
        dependencies[location].push_back({kind, wait.point, wait.cause, moment});
        if (wait.duration > 0) {
            waits[location].push_back(wait);
        }
    }
};

// A wait between two calls, which end at `leave` and at `cause_leave`.
inline Wait pair_wait(MetricId metric, Ticks duration, LocalPoint point, Ticks leave,
                      const SyncPoint& cause, Ticks cause_leave) {
    return {.duration = duration,
            .point = point,
            .cause = cause,
            .metric = metric,
            .tail = std::max<Ticks>(0, leave - cause_leave),
            .cause_tail = std::max<Ticks>(0, cause_leave - leave)};
}

}  // namespace waitscope::analysis
