// The program's child processes. They are counted, so that the result can say how many were not
// recorded, and one that is given an LD_PRELOAD of its own gets the recorder too.
//
// The exec functions run in children of vfork, so they use no memory but the stack.

#include <alloca.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "record/core/thread.h"
#include "record/loading/preload.h"
#include "record/posix/workers.h"
#include "record/stack/python_interpreter.h"
#include "record/system/next.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

using ChildFunction = Next<Word(WAITSCOPE_WORDS_7(Word))>;

// A runtime's helpers, like the daemon that MPI_Init may start, are its own affair.
[[gnu::noinline]] void count_child(uintptr_t caller, bool is_birth_marked = false) {
    this_process.prepare();
    const std::optional<Module> module = module_at(caller);
    if (this_process.is_wanted() && this_process.is_this_process() && !busy_state.is_busy &&
        !this_thread.is_in_runtime() && !(module && module->kind() == ModuleKind::Runtime)) {
        this_process.note_child();
        if (python.is_the_program && !is_birth_marked) {
            mark_birth();
        }
    }
}

Word count_if(bool has_succeeded, Word result, uintptr_t caller) {
    if (has_succeeded) {
        count_child(caller);
    }
    return result;
}

constexpr std::string_view preload_assignment = "LD_PRELOAD=";

void note_dropped_variables(Word file) {
    this_process.prepare();
    if (this_process.is_wanted() && file != 0) {
        this_process.note_unrecorded_program(
            file_name_of(pointer_in<char>(file)),
            "was started without LD_PRELOAD or waitscope's variables");
    }
}

// Calls start(environment), with the recorder put back into an LD_PRELOAD that has replaced ours. A
// program that has removed that variable, or our others, gets its way.
template <class Start>
Word with_recorder_preloaded(Word file, Word environment, Start&& start) {
    char** const entries = pointer_in<char*>(environment);
    size_t count = 0;
    size_t preload = SIZE_MAX;
    bool is_recorded = false;
    for (; entries != nullptr && entries[count] != nullptr; ++count) {
        const std::string_view entry = entries[count];
        preload = entry.starts_with(preload_assignment) ? count : preload;
        is_recorded = is_recorded || before(entry, '=') == folder_variable;
    }
    constexpr size_t most_bytes = size_t{32} * 1024;
    if (!is_recorded || preload == SIZE_MAX || entries[preload] == preload_assignment) {
        note_dropped_variables(file);
        return start(environment);
    }
    const std::string_view theirs = entries[preload] + preload_assignment.size();
    const std::string_view ours = recorders_preload_entry();
    const size_t list_bytes = (count + 1) * sizeof(char*);
    const size_t bytes = list_bytes + preload_assignment.size() + ours.size() + theirs.size() + 2;
    if (!lacks_recorder(theirs) || bytes > most_bytes) {
        return start(environment);
    }
    char** const copy = static_cast<char**>(alloca(bytes));
    std::copy_n(entries, count + 1, copy);
    char* end = copy[preload] = reinterpret_cast<char*>(copy) + list_bytes;
    for (const std::string_view part : {preload_assignment, ours, std::string_view(":"), theirs}) {
        end = std::copy(part.begin(), part.end(), end);
    }
    *end = '\0';
    return start(reinterpret_cast<Word>(copy));
}

Word execute(ChildFunction& next, Word file, Word arguments, Word environment) {
    end_worker_before_exec();
    return with_recorder_preloaded(
        file, environment, [&](Word merged) { return next(file, arguments, merged, 0, 0, 0, 0); });
}

constinit ChildFunction next_execve{"execve"};
constinit ChildFunction next_execvpe{"execvpe"};

// Such a child would write its events into the same location as the thread that made it.
void stop_recording_if_shared(int flags) {
    if ((flags & (CLONE_VM | CLONE_VFORK | CLONE_SETTLS)) != CLONE_VM) {
        return;
    }
    if (this_thread.location() != nullptr) {
        static constinit std::atomic<bool> is_reported = false;
        this_process.report_loss(is_reported,
                                 "a thread's events stop where it shares its variables by clone");
    }
    this_thread.end(Thread::unknown_exit_status);
}

}  // namespace

WAITSCOPE_WRAPPER(fork, 0) {
    static constinit Next<pid_t()> next{"fork"};
    const Registers from = caller();
    const bool may_be_worker = prepare_for_worker(from);
    if (may_be_worker) {
        mark_birth();
    }
    const pid_t child = next();
    if (child == 0 && may_be_worker) {
        begin_worker();
    }
    if (child > 0) {
        count_child(from.pc, may_be_worker);
    }
    return child;
}

// `succeeded` is a condition on `result` that holds only in the parent.
#define WAITSCOPE_CHILD_WRAPPER(name, succeeded)         \
    WAITSCOPE_WRAPPER(name, 4) {                         \
        static constinit ChildFunction next{#name};      \
        const Word result = next(a, b, c, d, 0, 0, 0);   \
        return count_if(succeeded, result, caller().pc); \
    }

WAITSCOPE_CHILD_WRAPPER(_Fork, static_cast<pid_t>(result) > 0)
WAITSCOPE_CHILD_WRAPPER(forkpty, static_cast<pid_t>(result) > 0)
WAITSCOPE_CHILD_WRAPPER(system, a != 0 && static_cast<int>(result) != -1)
WAITSCOPE_CHILD_WRAPPER(popen, result != 0)

#define WAITSCOPE_SPAWN_WRAPPER(name)                                           \
    WAITSCOPE_WRAPPER(name, 6) {                                                \
        static constinit ChildFunction next{#name};                             \
        const Word error = with_recorder_preloaded(                             \
            b, f, [&](Word merged) { return next(a, b, c, d, e, merged, 0); }); \
        return count_if(static_cast<int>(error) == 0, error, caller().pc);      \
    }

WAITSCOPE_SPAWN_WRAPPER(posix_spawn)
WAITSCOPE_SPAWN_WRAPPER(posix_spawnp)

// This must end in a tail call: the child returns first, and would destroy the parent's frame.
WAITSCOPE_WRAPPER(vfork, 0) {
    static constinit Next<Word()> next{"vfork"};
    count_child(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
    return next.get()();
}

WAITSCOPE_WRAPPER(clone, 7) {
    static constinit ChildFunction next{"clone"};
    const auto flags = static_cast<int>(c);
    stop_recording_if_shared(flags);
    const Word result = next(a, b, c, d, e, f, g);
    return count_if(static_cast<pid_t>(result) > 0 && (flags & CLONE_THREAD) == 0, result,
                    caller().pc);
}

WAITSCOPE_WRAPPER(execve, 3) {
    return execute(next_execve, a, b, c);
}

WAITSCOPE_WRAPPER(execv, 2) {
    return execute(next_execve, a, b, reinterpret_cast<Word>(environ));
}

WAITSCOPE_WRAPPER(execvpe, 3) {
    return execute(next_execvpe, a, b, c);
}

WAITSCOPE_WRAPPER(execvp, 2) {
    return execute(next_execvpe, a, b, reinterpret_cast<Word>(environ));
}

}  // namespace waitscope::record
