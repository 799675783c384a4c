#include "record/core/thread.h"

#include <sys/syscall.h>
#include "record/core/filter.h"
#include "record/core/heartbeat.h"
#include "record/core/sampling.h"
#include "record/core/signal_actions.h"
#include "record/core/team.h"
#include "record/stack/python_interpreter.h"

namespace waitscope::record {

constinit thread_local Thread this_thread;

namespace {

constexpr trace::CommRef all_threads{layout::threads_comm};

void end_with_thread() {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static pthread_key_t key;
    static bool has_key = false;
    pthread_once(&once, [] {
        const auto end = [](void* /*value*/) {
            this_thread.end(Thread::unknown_exit_status);
            heartbeat::remove_thread();
        };
        has_key = pthread_key_create(&key, end) == 0;
    });
    if (has_key) {
        pthread_setspecific(key, &this_thread);
        heartbeat::add_thread();
    }
}

// A location that stays open must not lead the heartbeat to a thread that is gone.
void hide_from_heartbeat(const Thread& thread) {
    for (OpenFile* file = open_files.first(); file != nullptr; file = file->next) {
        if (file->location != nullptr && file->location->owner() == &thread) {
            file->location = nullptr;
        }
    }
}

// The journal's `command` line defines these strings.
void write_program_begin(Location& location) {
    trace::StringRef strings[most_arguments];
    for (uint32_t index = 0; index < this_process.argument_count(); ++index) {
        strings[index] = trace::StringRef{index + 1};
    }
    location.write_always(
        this_process.loaded_at(),
        trace::ProgramBegin{trace::StringRef{0}, {strings, this_process.argument_count()}});
}

// longjmp, an exception or a cancellation may have ended a call behind our back.
bool has_ended(const Frame& frame, uintptr_t sp, const Unwinder& unwinder) {
    if (frame.anchor == 0 || !unwinder.is_on_stack(sp)) {
        return false;
    }
    if (!unwinder.is_on_stack(frame.anchor)) {
        return is_on_signal_stack(frame.anchor);  // A coroutine's call may yet go on.
    }
    if (!frame.is(Frame::InRuntime) || sp >= frame.anchor) {
        return frame.is(Frame::InRuntime) || sp > frame.anchor;
    }
#if defined(__x86_64__)
    // NOLINTNEXTLINE(performance-no-int-to-ptr): its return address has been overwritten
    return reinterpret_cast<const uintptr_t*>(frame.anchor)[-1] != frame.function + 1;
#else
    return false;
#endif
}

}  // namespace

Location* Access::begin_thread() {
    Location* location = this_thread.begin();
    if (location != nullptr) {
        this_process.note_parallelism();
    }
    return location;
}

bool Thread::equip() {
    if (unwinder_ == nullptr && !has_ended_) {
        const Unnoticed unnoticed;
        unwinder_ = PageMemory::make<Unwinder>();
        if (unwinder_ != nullptr) {
            id_ = static_cast<pid_t>(::syscall(SYS_gettid));
            unwinder_->find_stack();
            python_stack_ = python.layout != nullptr ? PageMemory::make<PythonStack>() : nullptr;
            counters_ = Counters::start();
            cpu_.start();
            timer_ = start_sampling();
            end_with_thread();
        }
    }
    return unwinder_ != nullptr;
}

Location* Thread::begin(uint64_t sequence) {
    if (this_process.is_unknown_child()) {
        return nullptr;
    }
    if (own_ != nullptr || has_ended_) {
        location_ = own_;
        return own_;
    }
    this_process.prepare();
    const bool is_first = !this_process.is_recording();
    if (!this_process.start()) {
        return nullptr;
    }
    if (is_first) {
        Counters::choose();
        load_filter();
        relay_programs_signals();
    }
    location_ = own_ = equip() ? Location::create() : nullptr;
    if (own_ == nullptr) {
        return nullptr;
    }
    own_->hand_to(this);
    sequence_ = sequence;
    own_->position().sequence = static_cast<uint32_t>(sequence);
    if (own_->number() == 0) {
        write_program_begin(*own_);
    } else {
        own_->write_always(own_->now(), trace::ThreadBegin{all_threads, sequence});
    }
    own_->catch_up();
    if (this_process.settings().maps_files == 0) {
        heartbeat::start_if_safe();
    }
    return own_;
}

void Thread::end(int64_t exit_status) {
    const Busy busy;
    const Unnoticed unnoticed;
    if (this_process.is_unknown_child()) {
        return;
    }
    if (busy.was_busy() && location_ != nullptr) {
        static constinit std::atomic<bool> is_reported = false;
        this_process.report_loss(is_reported,
                                 "a thread's events stop early, since it was cancelled or jumped "
                                 "out of the recorder");
    }
    has_ended_ = true;
    location_ = nullptr;
    stop_sampling(std::exchange(timer_, -1));
    // In the middle of an event, or of a parallel region, the location is left as a kill leaves it.
    if (Location* own = std::exchange(own_, nullptr);
        own != nullptr && !busy.was_busy() && own->team() == nullptr) {
        own->leave_through(own->now(), 1);
        own->catch_up();
        const uint64_t time = own->now();
        own->set_paused(time, false);
        if (own->number() == 0) {
            own->write_always(time, trace::ProgramEnd{exit_status});
        } else {
            own->write_always(time, trace::ThreadEnd{all_threads, sequence_});
        }
        Team::dismiss(own->openmp.outermost_led);
        own->close();
        PageMemory::destroy(own);
    }
    if (unwinder_ != nullptr) {
        open_files.with_lock_at_end(busy.was_busy(), [&] { hide_from_heartbeat(*this); });
    }
    PageMemory::destroy(std::exchange(counters_, nullptr));
    PageMemory::destroy(std::exchange(python_stack_, nullptr));
    PageMemory::destroy(std::exchange(unwinder_, nullptr));
}

bool Thread::adopt(Location* location) {
    if (location != nullptr && (this_process.is_unknown_child() || !equip())) {
        return false;
    }
    location_ = location != nullptr ? location : own_;
    if (location != nullptr) {
        location->hand_to(this);
        if (counters_ != nullptr) {
            counters_->read();  // What was counted in between is not this location's.
        }
    }
    return true;
}

bool Thread::sort_out(Location& location, uintptr_t sp, bool spares_functions) {
    while ((!spares_functions || location.path().entered().is(Frame::InRuntime)) &&
           has_ended(location.path().entered(), sp, *unwinder_)) {
        location.leave(location.now());
    }
    if (location.path().entered().is(Frame::InRuntime)) {
        return false;
    }
    std::atomic_thread_fence(std::memory_order_acquire);
    if (location.owner() != this) {
        return false;
    }
    if (location.must_catch_up()) {
        location.catch_up();
    }
    if (location.path().is_full()) {
        static constinit std::atomic<bool> is_reported = false;
        this_process.report_loss(is_reported,
                                 "calls that are nested more than 11,000 deep are left out");
        return false;
    }
    return true;
}

bool Thread::is_in_runtime() const {
    return is_still_ours(location_) && location_->path().entered().is(Frame::InRuntime);
}

void Thread::catch_up() {
    if (const uint32_t code = this_process.code_epoch(); std::exchange(code_epoch_, code) != code) {
        unwinder_->forget();
    }
}

}  // namespace waitscope::record
