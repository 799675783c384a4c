// What the scan keeps of MPI's events.

#pragma once

#include "analysis/by_location.h"
#include "analysis/tables/points.h"
#include "trace/properties.h"

namespace waitscope::analysis {

// Messages with the same envelope arrive in the order in which they were sent.
struct Envelope {
    ProcessId peer;  // None if the trace does not define it.
    CommId comm;
    uint32_t tag;
    // Messages are paired only within an epoch. Each gap in the recording starts one, since nothing
    // says how many messages it hides. A message that the recorder has numbered is its own epoch.
    uint32_t epoch;

    bool operator==(const Envelope&) const = default;
};

// As a send's peer: it is counted, but never matched.
inline constexpr ProcessId cancelled_send = id_at<ProcessId>(raw(none<ProcessId>) - 1);

struct Send {
    Ticks time;
    uint64_t bytes;
    Envelope to;
    LocalPoint start;
    SyncPoint completion;  // The start, if the send is blocking or was never completed.
};

struct Receive {
    Ticks time;
    Envelope from;
    LocalPoint completion;
    SyncPoint posting;  // The completion, if the receive is blocking.
};

// Probes, or tests that failed, on one call path ahead of the call that got what they looked for.
// A loop may run for hours, so all but its last call are summed up.
struct Polls {
    LocalPoint point;  // In the first of them.
    CallId for_call;
    Ticks first_enter;
    Ticks earlier_time;
    Ticks earlier_leave;
    Ticks last_enter;
    Ticks last_leave;
};

inline Rows<Polls> polls_for(const Column<Polls>& polls, CallId call) {
    const auto first = std::partition_point(polls.begin(), polls.end(),
                                            [&](const Polls& run) { return run.for_call < call; });
    return {first, std::find_if(first, polls.end(),
                                [&](const Polls& run) { return run.for_call != call; })};
}

struct PointToPoint {
    explicit PointToPoint(const Partition& partition)
        : sends(partition), receives(partition), polls(partition) {}

    Table<Send> sends;        // In order of start.
    Table<Receive> receives;  // In order of completion.
    Table<Polls> polls;       // In order of `for_call`.
};

inline constexpr uint32_t no_sequence = UINT32_MAX;

// The k-th collective of a series is the same operation on all members.
struct Series {
    enum class Kind : uint16_t { Blocking, NonBlocking, File, Window, Init, Finalize };

    Kind kind;
    uint16_t gaps;  // In the recording so far.
    uint32_t id;    // A communicator, a window or a world, by kind.

    bool operator==(const Series&) const = default;
};

// One location's call of a collective operation.
struct Collective {
    Series series;
    Ticks begin;
    Ticks end;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    LocalPoint start;
    LocalPoint completion;  // The start, unless it is non-blocking.
    uint32_t root;
    trace::CollectiveOp op;
    bool is_with_neighbours;
    uint32_t sequence = no_sequence;  // In its series, if the trace says.
};

struct OneSided {
    enum class Kind : uint8_t { Fence, Post, Start, Complete, Wait, Transfer, Lock, Unlock, Flush };

    Kind kind;
    bool is_exclusive;
    trace::WindowId window;
    GroupId group;     // Of Post, Start, Complete and Wait.
    ProcessId target;  // None for a lock on all ranks.
    Ticks time;
    SyncPoint at;
};

// What a call was waiting for when the run ended.
struct Pending {
    trace::pending::Kind kind;
    Envelope with;
    uint32_t holder = trace::pending::any;  // Of a lock: a thread's number in the process.
};

}  // namespace waitscope::analysis
