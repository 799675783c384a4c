#include "record/core/crew.h"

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
    Seat& seat = location.seat;
    seat.task = generation;
    location.write(time, trace::ThreadTaskSwitch{seat.team, seat.index, generation});
}

}  // namespace

Crew* Crew::fork(Location& master, const Registers& from, uintptr_t code,
                 uint32_t requested_threads) {
    const bool leads_current = master.seat.crew != nullptr && master.seat.index == 0;
    Crew*& crew = leads_current ? master.seat.crew->inner_ : master.crews;
    crew = crew != nullptr ? crew : PageMemory::make<Crew>();
    if (crew == nullptr) {
        return nullptr;
    }
    this_process.note_parallelism();
    crew->master_ = crew->members_[0] = &master;
    crew->masters_seat_ = master.seat;
    crew->code_ = code;
    crew->region_number_ = master.new_request_id();
    crew->life_ = this_process.life();
    crew->size_ = 0;
    crew->whole_barriers.store(0, std::memory_order_relaxed);
    crew->is_paused_ = master.is_paused();
    const uint64_t time = master.now();
    master.arrive(time, from);
    master.write(time, trace::ThreadFork{openmp, requested_threads});
    master.enter_silently(Region::OmpParallel, 0, Frame::InRuntime);
    crew->guard_index_ = master.path().entered_index();
    return crew;
}

uint32_t Crew::define_team(uint32_t size) {
    const uint32_t ref = this_process.new_comm_ref();
    JournalLines line;
    for (uint32_t index = 1; index < size; ++index) {
        members_[index] = members_[index] != nullptr ? members_[index] : Location::create();
        if (members_[index] == nullptr) {
            return 0;
        }
    }
    line.begin(layout::word::team);
    line.field(ref);
    for (uint32_t index = 0; index < size; ++index) {
        line.field(members_[index]->number());
    }
    this_process.define(line.end());
    return ref;
}

trace::CommRef Crew::team_of(uint32_t size) {
    uint32_t ref = __atomic_load_n(&teams_[size], __ATOMIC_ACQUIRE);
    if (ref == 0) {
        const std::lock_guard lock(lock_);
        ref = teams_[size] != 0 ? teams_[size] : define_team(size);
        __atomic_store_n(&teams_[size], ref, __ATOMIC_RELEASE);
    }
    return trace::CommRef{ref};
}

Location* Crew::begin(uint32_t index, uint32_t size, uintptr_t boundary) {
    if (life_ != this_process.life()) {
        return nullptr;
    }
    size = std::min(size, largest);
    const trace::CommRef team = team_of(size);
    if (index >= size || team == trace::CommRef{} ||
        (index > 0 && !this_thread.adopt(members_[index]))) {
        return nullptr;
    }
    Location& location = *members_[index];
    const uint64_t time = location.now();
    if (index == 0) {
        size_ = size;
    } else {
        location.follow_masters_pause(is_paused_);
        location.skip_to(time);
    }
    location.seat = {this, team, index, 0};
    location.write(time, trace::ThreadTeamBegin{team});
    location.enter(time, Region::OmpParallel, code_).boundary = boundary;
    return &location;
}

void Crew::end(uint32_t index) {
    Location& location = *members_[index];
    if (location.seat.crew != this || life_ != this_process.life()) {
        return;
    }
    const bool is_own = location.owner() == &this_thread;
    if (index > 0) {
        location.hand_to(nullptr);
    }
    const uint64_t time = location.now();
    location.leave_through(time, index == 0 ? guard_index_ + 1 : 1);
    location.write(time, trace::ThreadTeamEnd{location.seat.team});
    location.seat = index == 0 ? masters_seat_ : Seat{};
    if (index > 0 && is_own) {
        this_thread.adopt(nullptr);
    }
}

void Crew::end_workers() {
    for (uint32_t index = 1; index < size_; ++index) {
        end(index);
    }
}

void Crew::join() {
    if (life_ != this_process.life()) {
        return;
    }
    const uint64_t time = master_->now();
    master_->leave_through(time, guard_index_);
    master_->write(time, trace::ThreadJoin{openmp});
    master_->skip_to(time);
}

void Crew::dismiss(Crew* crews) {
    for (; crews != nullptr; crews = crews->inner_) {
        // A runtime's thread may still look at the location that it last had, so that stays.
        for (uint32_t index = 1; index < largest && crews->members_[index] != nullptr; ++index) {
            dismiss(crews->members_[index]->crews);
            crews->members_[index]->close();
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
    const uint32_t interrupted = location.seat.task;
    const uint32_t generation = location.tasks_run++ % INT32_MAX + 1;
    location.write(time,
                   trace::ThreadTaskCreate{location.seat.team, location.seat.index, generation});
    switch_task(location, time, generation);
    ++location.nested_tasks;
    location.enter_root(key).function = interrupted;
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
    location.leave_root();
    --location.nested_tasks;
    const Seat& seat = location.seat;
    location.write(time, trace::ThreadTaskComplete{seat.team, seat.index, seat.task});
    switch_task(location, time, interrupted);
}

std::pair<uintptr_t, uintptr_t> running_tasks(const Location& location) {
    const CallPath& path = location.path();
    const uint32_t root = task_root(path, path.entered_index());
    return {path[root].address, path[task_root(path, path[root].outer)].address};
}

}  // namespace waitscope::record
