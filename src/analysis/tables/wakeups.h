#pragma once

#include "analysis/by_location.h"
#include "analysis/tables/points.h"

namespace waitscope::analysis {

// A thread acts on a pipe, a socket, a semaphore, the GIL or a collective of gloo, or has been
// blocked on one. The row is that thread's.
struct WakeEvent {
    enum class Kind : uint8_t { Wakes, Woken, StartsCollective, CompletesCollective };

    // A blocked call has this many points, so that its wait can be split among as many causes.
    static constexpr uint32_t points = 4;

    uint64_t key;  // The same for all that concern the same thing.
    Kind kind;
    // Of a completion: the thread has started no later collective.
    bool is_of_latest = false;
    // The function that uses a semaphore. One that both takes and posts it has it for a lock.
    uint32_t user = no_user;
    Ticks from;  // When it blocked.
    Ticks time;
    SyncPoint at;

    static constexpr uint32_t no_user = UINT32_MAX;

    bool is_of_collective() const { return kind >= Kind::StartsCollective; }
    bool is_blocked() const { return kind == Kind::Woken || kind == Kind::CompletesCollective; }
};

inline bool is_same_key(const WakeEvent& a, const WakeEvent& b) {
    return a.key == b.key;
}

// A blocked call, and what has ended it. The row is the call's.
struct Wakeup {
    LocalPoint point;  // The first of the call's.
    SyncPoint waker;
    Ticks from;
    Ticks until;  // When the waker acted.
    bool is_of_lock;
    Ticks waited_before = 0;  // In the location's earlier wake-ups.
};

// A rank's part in a collective of gloo. The row is that of the thread that starts or awaits it.
struct GlooMember {
    LocalPoint point;  // Where it waits, or else where it starts the collective.
    SyncPoint last;    // The start of the last rank.
    Ticks waited;
    bool ends_burst;  // No rank has further collectives under way.
};

struct Wakeups {
    Table<Wakeup> rows;  // In order of their calls.
    Table<GlooMember> gloo_members;
    // The events of collectives, by key and time. They are at any location, which only hosts them.
    Table<WakeEvent> collectives;
};

}  // namespace waitscope::analysis
