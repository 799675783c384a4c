#pragma once

#include <vector>

#include "analysis/ledger.h"
#include "analysis/region_catalog.h"

// What the analysis keeps of a location: its profile and its synchronisation, but not its events.
namespace waitscope::analysis {

enum class LocalPathId : uint32_t {};
enum class CallId : uint32_t {};

struct LocalPath {
    LocalPathId parent;
    RegionKey region;
    RegionTraits traits;
    Ticks time = 0;  // Exclusive.
    uint64_t visits = 0;
};

// A call that holds a synchronisation record.
struct Call {
    Ticks enter;
    Ticks leave;
    LocalPathId path;
    CallKind kind;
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
    CommId comm;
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

// The k-th collective of a series is the same operation on all members.
struct Series {
    enum class Kind : uint32_t { Blocking, Init, Finalize };

    Kind kind;
    uint32_t id;  // A communicator; for Init and Finalize, a world.

    auto operator<=>(const Series&) const = default;
};

struct Collective {
    Series series;
    Ticks begin;
    Ticks end;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    Point point;
    uint32_t root;
    trace::CollectiveOp op;
};

// The one kind of wait: time lost at a point, until another location reached its `cause`.
struct Wait {
    Ticks duration;
    Point point;
    Place cause;
    MetricId metric;
};

// The lists that grow with the run's length.
struct Records {
    IdVector<CallId, Call> calls;
    std::vector<Send> sends;        // In order of start.
    std::vector<Receive> receives;  // In order of completion.
    std::vector<Collective> collectives;

    // Calls visit(list, the same list of `other`) for each.
    template <class Visit>
    void zip(Records& other, Visit&& visit) {
        visit(calls, other.calls);
        visit(sends, other.sends);
        visit(receives, other.receives);
        visit(collectives, other.collectives);
    }
};

struct Timeline : Records {
    LocationId location{};
    uint64_t events = 0;
    Ticks first_time = 0;
    Ticks last_time = 0;

    IdVector<LocalPathId, LocalPath> paths;
    IdVector<LocalPathId, CallPathId> global_paths;  // Set once all locations are scanned.

    std::vector<Wait> waits;
    Ledger ledger;
    trace::Problems problems;

    CallPathId path_of(Point point) const { return global_paths[calls[point.call].path]; }

    template <class Number>
    void charge(MetricId metric, Point point, Number amount) {
        ledger.charge(metric, path_of(point), amount);
    }

    void add_wait(const Wait& wait) {
        waits.push_back(wait);
        charge(wait.metric, wait.point, wait.duration);
    }
};

}  // namespace waitscope::analysis
