// The recorder's part in the loading, forking and end of a process.

#include "record/core/life.h"

#include <cstdlib>

#include "record/core/filter.h"
#include "record/core/heartbeat.h"
#include "record/core/signal_actions.h"
#include "record/core/thread.h"
#include "record/core/trainer.h"
#include "record/core/wakeups.h"
#include "record/stack/python_interpreter.h"
#include "record/system/descriptor.h"
#include "record/system/next.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

constinit std::atomic<void (*)()> flush_at_immediate_exit = nullptr;

// Threads that are still working or waiting then end with their process, and have not hung. That
// does not hold for a failure from within a runtime's call, or for a process that was told to end.
void note_exit(int status) {
    if (!was_asked_to_end() && (status == 0 || !this_thread.is_in_runtime())) {
        this_process.define(JournalLines().add(layout::word::exit));
    }
}

// Only a forked child or a Python may be another's worker.
void wake_parent() {
    if (!this_process.is_forked() && !python.is_the_program) {
        return;
    }
    this_process.note_work_for_parent();
    if (const Access access(Access::If::Recorded, caller().sp); access) {
        const uint64_t time = access->now();
        access->write(time, wakes(key_of(Awaited::Exit, this_process.id())));
        access->write(time, wakes(key_of(Awaited::ExitOfAChild, this_process.parent_id())));
    }
}

void save_last_events(bool was_busy) {
    const Unnoticed unnoticed;
    open_files.with_lock_at_end(was_busy, [] { open_files.save_for_good(); });
    this_process.tie_clock();
}

void on_exit_of_process(int status, void* /*unused*/) {
    if (this_process.is_recording()) {
        wake_parent();
        note_exit(status);
        // A call that a handler has interrupted stays open, so that a hang in it is diagnosed.
        if (!was_asked_to_end() || !this_thread.is_in_runtime()) {
            this_thread.end(status);
        }
        save_last_events(busy_state.is_busy);
    }
}

// A crash handler may call this in the middle of anything, and a child of vfork calls it too.
void before_immediate_exit(int status) {
    if (!this_process.is_recording() || busy_state.is_busy || !this_process.is_this_process()) {
        return;
    }
    wake_parent();
    // Workers end like this, and their files shrink only when they are closed.
    if (this_process.is_forked() && !this_process.is_parallel() && !this_thread.is_in_runtime()) {
        this_thread.end(status);
    }
    const Unnoticed unnoticed;
    if (void (*flush)() = flush_at_immediate_exit) {
        flush();
    }
    note_exit(status);
    save_last_events(false);
}

// From 3.12, Python warns if it forks while it has several threads. A rank has them anyway.
void before_fork() {
    if (python.is_the_program && this_process.rank() < 0) {
        heartbeat::stop();
    }
}

// The child does not inherit the mappings or the timers, and must not write to its parent's files.
void in_forked_child() {
    this_thread.forget();
    Descriptor::forget_all();
    unlock_signal_actions();
    open_files.forget();
    heartbeat::forget();
    CallTree::forget_modules();
    PythonStack::forget_functions();
    forget_names();
    flush_at_immediate_exit = nullptr;
    this_process.start_over();
}

[[gnu::constructor]] void on_load() {
    this_process.prepare();
    if (!this_process.is_wanted()) {
        return;
    }
    const Unnoticed unnoticed;
    // Registered this early, it runs after the program's own handlers, which may still call MPI.
    ::on_exit(on_exit_of_process, nullptr);
    ::pthread_atfork(before_fork, nullptr, in_forked_child);
    heartbeat::prepare();
    // The serial code before the first parallel region or pool idles others too, so it needs
    // samples.
    find_python(PythonLoaded::AtStart);
    if (python.is_the_program || loaded_definition("omp_get_thread_num") != nullptr) {
        this_thread.begin();
    }
    // torchrun sets this for its ranks. It may have RANK itself, for its host.
    if (python.is_the_program && std::getenv("TORCHELASTIC_RUN_ID") != nullptr) {
        claim_rank_from_environment();
    }
}

}  // namespace

void at_immediate_exit(void (*flush)()) {
    flush_at_immediate_exit = flush;
}

#define WAITSCOPE_EXIT_WRAPPER(name)                   \
    WAITSCOPE_WRAPPER(name, 1) {                       \
        static constinit Next<Word(Word)> next{#name}; \
        before_immediate_exit(static_cast<int>(a));    \
        return next(a);                                \
    }

WAITSCOPE_EXIT_WRAPPER(_exit)
WAITSCOPE_EXIT_WRAPPER(_Exit)
WAITSCOPE_EXIT_WRAPPER(quick_exit)

// Only a process with a single thread may change its user namespace.
#define WAITSCOPE_NAMESPACE_WRAPPER(name)                    \
    WAITSCOPE_WRAPPER(name, 2) {                             \
        static constinit Next<Word(Word, Word)> next{#name}; \
        heartbeat::stop();                                   \
        return next(a, b);                                   \
    }

WAITSCOPE_NAMESPACE_WRAPPER(unshare)
WAITSCOPE_NAMESPACE_WRAPPER(setns)

}  // namespace waitscope::record
