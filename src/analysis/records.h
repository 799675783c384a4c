#pragma once

#include <vector>

#include "analysis/region_catalog.h"
#include "analysis/time_log.h"
#include "trace/properties.h"

// What the scan keeps of a location's events.

namespace waitscope::analysis {

enum class LocalPathId : uint32_t {};
enum class CallId : uint32_t {};

struct LocalPath {
    LocalPathId parent;
    RegionKey region;
    RegionTraits traits;
    bool is_threaded = false;  // In a parallel region, a task or a Pthread.
    bool holds_records = false;
    Ticks time = 0;         // Exclusive.
    Ticks time_logged = 0;  // The part of it that is in the time log.
    uint64_t visits = 0;
    uint64_t sightings = 0;  // The visits that were only found on a stack, and have no Enter.
};

// A call that holds a synchronisation record. Its Enter is a cut in the location's time log.
struct Call {
    Ticks enter;
    Ticks leave;
    LocalPathId path;
    uint32_t log_size;  // Of the time log, at the cut.
};

// A synchronisation record's place on its location.
struct Point {
    CallId call;
    uint32_t order;  // Counts the location's synchronisation records.
};

// A point on any location.
struct Place {
    LocationId location;
    Point point;
};

// Messages with the same envelope arrive in the order in which they were sent.
struct Envelope {
    ProcessId peer;  // None if the trace does not define it.
    // The communicator, plus the number of communicators for each gap in the recording so far:
    // nothing says how many messages a gap hides, so none is paired across one. A message that
    // knows its number on its channel has that instead, and is paired wherever it is.
    uint32_t context;
    uint32_t tag;

    bool operator==(const Envelope&) const = default;
};

struct Send {
    Ticks time;
    uint64_t bytes;
    Envelope to;
    Point start;
    Place completion;  // The start, if the send is blocking or was never completed.
};

// As a send's peer: it is counted, but never matched.
inline constexpr ProcessId cancelled_send = id_at<ProcessId>(raw(none<ProcessId>) - 1);

struct Receive {
    Ticks time;
    Envelope from;
    Point completion;
    Place posting;  // The completion, if the receive is blocking.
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

struct Collective {
    Series series;
    Ticks begin;
    Ticks end;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    Point start;
    Point completion;  // The start, unless it is non-blocking.
    uint32_t root;
    trace::CollectiveOp op;
    bool is_with_neighbours;
    uint32_t sequence = no_sequence;  // In its series, if the trace says.
};

// Probes, or tests that failed, on one call path ahead of the call that got what they looked for.
// A loop may run for hours, so all but its last call are summed up.
struct Polls {
    Point point;  // In the first of them.
    CallId for_call;
    Ticks first_enter;
    Ticks earlier_time;
    Ticks earlier_leave;
    Ticks last_enter;
    Ticks last_leave;
};

// Half of a request whose other half is not on the same location.
struct LooseEnd {
    enum class Kind : uint8_t { Send, Posting, SendCompletion, ReceiveCompletion, Cancellation };

    Kind kind;
    uint64_t request;
    Ticks time;
    Place place;
    size_t index;  // In `sends` or `receives`, for those kinds.
};

struct OneSided {
    enum class Kind : uint8_t { Fence, Post, Start, Complete, Wait, Transfer, Lock, Unlock, Flush };

    Kind kind;
    bool is_exclusive;
    trace::WindowId window;
    GroupId group;     // Of Post, Start, Complete and Wait.
    ProcessId target;  // None for a lock on all ranks.
    Ticks time;
    Place place;
};

// A parallel region, on its master.
struct Fork {
    Ticks time;
    Ticks join_time;
    LocalPathId caller;
    Point point;
};

// The start of a parallel region, or a barrier, on one thread of the team.
struct TeamEvent {
    CommId team;
    bool is_barrier;
    Point point;
    Ticks enter;
    Ticks task_time = 0;  // Spent on tasks inside the barrier, the last of which ended:
    Ticks tasks_end = 0;
    Point after_tasks{};
};

struct LockEvent {
    uint64_t lock;
    uint32_t acquisition;
    bool is_release;
    Ticks time;
    Place place;
};

struct ThreadEvent {
    enum class Kind : uint8_t { Create, Begin, End, Join };

    uint64_t sequence;
    trace::CommRef contingent;
    Kind kind;
    Place place;
};

// What a call was waiting for when the run ended.
struct Pending {
    trace::pending::Kind kind;
    Envelope with;
};

// The lists that grow with the length of most runs.
struct Records {
    IdVector<CallId, Call> calls;
    // The exclusive time of each call path between one cut and the next. With this, the profile of
    // any interval can be had without reading the events again.
    TimeLog time_log;
    std::vector<Send> sends;        // In order of start.
    std::vector<Receive> receives;  // In order of completion.
    std::vector<Collective> collectives;

    // Calls visit(list, the same list of `other`) for each.
    template <class Visit>
    void zip(Records& other, Visit&& visit) {
        visit(calls, other.calls);
        visit(time_log, other.time_log);
        visit(sends, other.sends);
        visit(receives, other.receives);
        visit(collectives, other.collectives);
    }
};

}  // namespace waitscope::analysis
