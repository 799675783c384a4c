#pragma once

#include "analysis/by_location.h"
#include "analysis/tables/points.h"

namespace waitscope::analysis {

// The start of a parallel region, or a barrier, on one thread of the team.
struct TeamEvent {
    CommId team;
    bool is_barrier;
    LocalPoint point;
    Ticks enter;
    Ticks task_time = 0;  // Spent on tasks inside the barrier.
    Ticks tasks_end = 0;  // When the last of those ended.
    LocalPoint after_tasks{};

    Ticks busy_until() const { return task_time > 0 ? tasks_end : enter; }
};

struct LockEvent {
    uint64_t lock;
    uint32_t acquisition;
    bool is_release;
    Ticks time;
    SyncPoint at;
};

// An event in the life of a Pthread.
struct ThreadEvent {
    enum class Kind : uint8_t { Create, Begin, End, Join };

    uint64_t sequence;
    trace::CommRef contingent;
    Kind kind;
    SyncPoint at;
};

// A thread's time in starting or ending a parallel region, which counts for that region.
struct ManagementSpan {
    Ticks start;
    Ticks end;
    LocalPathId region;
};

// What the scan keeps of OpenMP's and Pthreads' events.
struct ThreadTables {
    explicit ThreadTables(const Partition& partition)
        : teams(partition),
          locks(partition),
          lives(partition),
          serial_intervals(partition),
          management(partition) {}

    Table<TeamEvent> teams;
    Table<LockEvent> locks;
    Table<ThreadEvent> lives;
    Table<CallInterval> serial_intervals;  // Of a first thread, outside its parallel regions.
    Table<ManagementSpan> management;      // Only for a timeline.
};

// A lock passes from one thread to another. The row is the acquirer's.
struct HandOver {
    uint64_t lock;
    LocalPoint acquisition;
    SyncPoint release;
    CallId held_since;  // The call in which the releasing thread got the lock, if that is known.
    Ticks time;         // From which the lock was free to take.
};

}  // namespace waitscope::analysis
