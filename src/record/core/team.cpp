#include "record/core/team.h"
#include "record/core/heartbeat.h"

#include <mutex>

namespace waitscope::record {
namespace {

constexpr trace::Paradigm openmp = trace::Paradigm::OpenMp;

bool is_task_root(const Frame& frame) {
    return frame.region == Region::OmpTask && frame.is(Frame::Silent);
}

// The innermost at or outside `index`, within the current parallel region; or 0.
uint32_t task_root(const CallPath& path, uint32_t index) {
    while (index > 0 && !is_task_root(path[index])) {
        index = path[index].region == Region::OmpParallel ? 0 : path[index].outer;
    }
    return index;
}

void switch_task(Location& location, uint64_t time, uint32_t generation) {
    TeamMembership& membership = location.openmp.membership;
    membership.task = generation;
    location.write(time,
                   trace::ThreadTaskSwitch{membership.comm, membership.thread_number, generation});
}

}  // namespace

Team* Team::fork(Location& master, const Registers& from, uintptr_t code,
                 uint32_t requested_threads) {
    const bool leads_current =
        master.team() != nullptr && master.openmp.membership.thread_number == 0;
    Team*& team = leads_current ? master.team()->inner_ : master.openmp.outermost_led;
    team = team != nullptr ? team : PageMemory::make<Team>();
    if (team == nullptr) {
        return nullptr;
    }
    this_process.note_parallelism();
    heartbeat::start();
    team->master_ = team->members_[0] = &master;
    team->masters_membership_ = master.openmp.membership;
    team->code_ = code;
    team->region_number_ = master.new_request_id();
    team->life_ = this_process.life();
    team->size_ = 0;
    team->whole_barriers.store(0, std::memory_order_relaxed);
    team->is_paused_ = master.is_paused();
    const uint64_t time = master.now();
    master.arrive(time, from);
    master.write(time, trace::ThreadFork{openmp, requested_threads});
    master.enter_silently(Region::OmpParallel, 0, Frame::InRuntime);
    team->guard_index_ = master.path().entered_index();
    return team;
}

uint32_t Team::define_comm(uint32_t size) {
    const uint32_t ref = this_process.new_comm_ref();
    JournalLines line;
    for (uint32_t number = 1; number < size; ++number) {
        members_[number] = members_[number] != nullptr ? members_[number] : Location::create();
        if (members_[number] == nullptr) {
            return 0;
        }
    }
    line.begin(layout::word::team);
    line.field(ref);
    for (uint32_t number = 0; number < size; ++number) {
        line.field(members_[number]->number());
    }
    this_process.define(line.end());
    return ref;
}

trace::CommRef Team::comm_for(uint32_t size) {
    uint32_t ref = __atomic_load_n(&comms_[size], __ATOMIC_ACQUIRE);
    if (ref == 0) {
        const std::lock_guard lock(lock_);
        ref = comms_[size] != 0 ? comms_[size] : define_comm(size);
        __atomic_store_n(&comms_[size], ref, __ATOMIC_RELEASE);
    }
    return trace::CommRef{ref};
}

Location* Team::begin(uint32_t thread_number, uint32_t size, uintptr_t boundary) {
    if (life_ != this_process.life()) {
        return nullptr;
    }
    size = std::min(size, largest);
    const trace::CommRef comm = comm_for(size);
    if (thread_number >= size || comm == trace::CommRef{} ||
        (thread_number > 0 && !this_thread.adopt(members_[thread_number]))) {
        return nullptr;
    }
    Location& location = *members_[thread_number];
    const uint64_t time = location.now();
    if (thread_number == 0) {
        size_ = size;
    } else {
        location.set_paused_silently(is_paused_);
        location.skip_to(time);
    }
    location.openmp.membership = {this, comm, thread_number, 0};
    location.write(time, trace::ThreadTeamBegin{comm});
    location.enter(time, Region::OmpParallel, code_).boundary = boundary;
    return &location;
}

void Team::end(uint32_t thread_number) {
    Location& location = *members_[thread_number];
    if (location.team() != this || life_ != this_process.life()) {
        return;
    }
    const bool is_own = location.owner() == &this_thread;
    if (thread_number > 0) {
        location.hand_to(nullptr);
    }
    const uint64_t time = location.now();
    location.leave_through(time, thread_number == 0 ? guard_index_ + 1 : 1);
    location.write(time, trace::ThreadTeamEnd{location.openmp.membership.comm});
    location.openmp.membership = thread_number == 0 ? masters_membership_ : TeamMembership{};
    if (thread_number > 0 && is_own) {
        this_thread.adopt(nullptr);
    }
}

void Team::end_workers() {
    for (uint32_t thread_number = 1; thread_number < size_; ++thread_number) {
        end(thread_number);
    }
}

void Team::join() {
    if (life_ != this_process.life()) {
        return;
    }
    const uint64_t time = master_->now();
    master_->leave_through(time, guard_index_);
    master_->write(time, trace::ThreadJoin{openmp});
    master_->skip_to(time);
}

void Team::dismiss(Team* team) {
    for (; team != nullptr; team = team->inner_) {
        // A runtime's thread may still look at the location that it last had, so that stays.
        for (uint32_t number = 1; number < largest && team->members_[number] != nullptr; ++number) {
            dismiss(team->members_[number]->openmp.outermost_led);
            team->members_[number]->close();
        }
    }
}

void enter_loop(Location& location, const Registers& from) {
    const uint64_t time = location.now();
    location.arrive(time, from);
    location.enter(time, Region::OmpLoop).boundary = location.callers_boundary();
}

// Runtimes do not say who made a task, so it is numbered by the thread that runs it.
void begin_task(Location& location, uintptr_t key, uintptr_t code, uintptr_t boundary) {
    const uint64_t time = location.now();
    const TeamMembership& membership = location.openmp.membership;
    const uint32_t interrupted = membership.task;
    const uint32_t generation = location.openmp.tasks_run++ % INT32_MAX + 1;
    location.write(time,
                   trace::ThreadTaskCreate{membership.comm, membership.thread_number, generation});
    switch_task(location, time, generation);
    ++location.openmp.nested_tasks;
    location.enter_task_root(key).function = interrupted;
    location.enter(time, Region::OmpTask, code).boundary = boundary;
}

void end_task(Location& location) {
    const uint32_t root = task_root(location.path(), location.path().entered_index());
    if (root == 0) {
        return;
    }
    const uint64_t time = location.now();
    const auto interrupted = static_cast<uint32_t>(location.path()[root].function);
    location.leave_through(time, root + 1);
    location.leave_task_root();
    --location.openmp.nested_tasks;
    const TeamMembership& membership = location.openmp.membership;
    location.write(time, trace::ThreadTaskComplete{membership.comm, membership.thread_number,
                                                   membership.task});
    switch_task(location, time, interrupted);
}

std::pair<uintptr_t, uintptr_t> running_tasks(const Location& location) {
    const CallPath& path = location.path();
    const uint32_t root = task_root(path, path.entered_index());
    return {path[root].address, path[task_root(path, path[root].outer)].address};
}

}  // namespace waitscope::record
