#pragma once

#include "record/core/thread.h"
#include "record/system/spin_lock.h"

namespace waitscope::record {

// An OpenMP team: the locations that work for one master at one level of nesting, and the parallel
// region that they are in. It is used again for that master's next region at that level.
// Both OpenMP adapters record through this. The caller must be Busy.
class Team {
public:
    // The master calls this as a region starts. Returns null if the region cannot be recorded.
    // `code` tells one region from another.
    static Team* fork(Location& master, const Registers& from, uintptr_t code,
                      uint32_t requested_threads);
    // Each thread calls this as it joins the region. What lies under `boundary` on its stack is in
    // the region.
    Location* begin(uint32_t thread_number, uint32_t size, uintptr_t boundary);
    // A member calls this for itself, or the master does once all have reached the last barrier.
    void end(uint32_t thread_number);
    void end_workers();
    void join();

    // Tells the current region from all others of the process, and is the same on all its threads.
    uint64_t region_number() const { return region_number_; }

    // How many of this region's cancellable barriers have been reached by all members.
    std::atomic<uint32_t> whole_barriers = 0;

    // Closes the workers' locations, also those of nested teams, when the master's thread ends.
    static void dismiss(Team* team);

private:
    static constexpr uint32_t largest = 4096;

    trace::CommRef comm_for(uint32_t size);
    uint32_t define_comm(uint32_t size);

    SpinLock lock_;
    Location* master_ = nullptr;
    Team* inner_ = nullptr;
    TeamMembership masters_membership_;  // In the enclosing team.
    uintptr_t code_ = 0;
    uint64_t region_number_ = 0;
    uint32_t size_ = 0;
    uint32_t life_ = 0;
    uint32_t guard_index_ = 0;
    bool is_paused_ = false;
    Location* members_[largest];
    // The trace has a communicator for each size of the team. An entry is 0 until it is defined.
    uint32_t comms_[largest + 1];
};

// A worksharing loop, which goes on after the runtime has returned to `from`.
void enter_loop(Location& location, const Registers& from);

// A task that runs on a member of a team. `key` tells it from those that it interrupts.
void begin_task(Location& location, uintptr_t key, uintptr_t code, uintptr_t boundary);
void end_task(Location& location);
// The keys of the task that is running and of the one that it interrupted; 0 for an implicit one.
std::pair<uintptr_t, uintptr_t> running_tasks(const Location& location);

}  // namespace waitscope::record
