#pragma once

#include "record/core/location.h"

namespace waitscope::record {

// Numbers a lock's acquisitions, from which the analysis tells who waited for whom. A view of a
// table that all threads share without locking.
class Lock {
public:
    Lock(trace::Paradigm model, const void* address);

    // By this thread, with a recorded acquisition.
    static bool is_held(const void* address);

    // While the lock is held.
    void acquired(Location& location, uint64_t time) const;
    // `time` must be taken before the lock is really released, if that is possible.
    void released(Location& location, uint64_t time) const;

    // Says whom a thread that is about to block on it waits for.
    void note_wait(Location& location) const;

    // A lock that is taken very often is recorded only where threads wait for it.
    bool is_hot() const;
    bool must_record_release() const;
    void add_waiter(int change) const;
    bool has_waiters() const;

    // A barrier is a lock that each thread releases on arriving, and all then acquire.
    void set_barrier_size(uint32_t threads) const;
    uint32_t arrive(Location& location, uint64_t time) const;
    void depart(Location& location, uint64_t time, uint32_t round) const;

    struct Entry;

private:
    uint32_t id() const;

    trace::Paradigm model_;
    Entry* entry_;  // Null if the table is full.
};

}  // namespace waitscope::record
