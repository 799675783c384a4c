#pragma once

#include "record/core/thread.h"
#include "record/system/spin_lock.h"

namespace waitscope::record {

// The locations that work for one master at one level of nesting, and the parallel region that they
// are in. Both OpenMP adapters record through this. The caller must be Busy.
class Crew {
public:
    // On the master. Null if the region cannot be recorded. `code` tells one region from another.
    static Crew* fork(Location& master, const Registers& from, uintptr_t code,
                      uint32_t requested_threads);
    // On each thread. What lies under `boundary` on its stack is in the region.
    Location* begin(uint32_t index, uint32_t size, uintptr_t boundary);
    // On a member, or on the master once all have reached the last barrier.
    void end(uint32_t index);
    void end_workers();
    void join();

    // Tells the current region from all others of the process, and is the same on all its threads.
    uint64_t region_number() const { return region_number_; }

    // How many of this region's cancellable barriers have been reached by all members.
    std::atomic<uint32_t> whole_barriers = 0;

    // When the master's thread ends.
    static void dismiss(Crew* crews);

private:
    static constexpr uint32_t largest = 4096;

    trace::CommRef team_of(uint32_t size);
    uint32_t define_team(uint32_t size);

    SpinLock lock_;
    Location* master_ = nullptr;
    Crew* inner_ = nullptr;
    Seat masters_seat_;  // The one that it had before.
    uintptr_t code_ = 0;
    uint64_t region_number_ = 0;
    uint32_t size_ = 0;
    uint32_t life_ = 0;
    uint32_t guard_index_ = 0;
    bool is_paused_ = false;
    Location* members_[largest];
    uint32_t teams_[largest + 1];  // By size; 0 until it is defined.
};

// A worksharing loop, which goes on after the runtime has returned to `from`.
void enter_loop(Location& location, const Registers& from);

// A task that runs on a member of a team. `key` tells it from those that it interrupts.
void begin_task(Location& location, uintptr_t key, uintptr_t code, uintptr_t boundary);
void end_task(Location& location);
// The keys of the task that is running and of the one that it interrupted; 0 for an implicit one.
std::pair<uintptr_t, uintptr_t> running_tasks(const Location& location);

}  // namespace waitscope::record
