// Children that go on with the program after a fork, and the waits for any child.

#include "record/posix/workers.h"

#include <sys/wait.h>

#include "record/core/signal_actions.h"
#include "record/core/wakeups.h"
#include "record/launchers.h"
#include "record/system/next.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

using WaitFunction = Next<Word(Word, Word, Word, Word)>;

// Shells, make and their like fork too, and are not what the user wants to see.
bool is_system_tool() {
    constexpr std::string_view folders[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"};
    constexpr std::string_view tools[] = {"sh",   "bash", "dash", "zsh",  "ksh",    "csh",
                                          "tcsh", "fish", "make", "perl", "busybox"};
    Text path;
    append_program_path(path);
    return is_named_as_one_of(file_name_of(path.view()), tools) ||
           std::any_of(std::begin(folders), std::end(folders),
                       [&](std::string_view folder) { return path.view().starts_with(folder); });
}

// child_of(result) is the child that has ended, or not positive.
template <class Child>
Word await_child(const Registers& from, Word options, WaitFunction& next,
                 const std::array<Word, 4>& words, Child&& child_of) {
    const auto real = [&] { return std::apply(next, words); };
    Location* location = (options & WNOHANG) == 0 ? location_for_users_call(from) : nullptr;
    if (location == nullptr) {
        return real();
    }
    RuntimeCall call(*location, Region::waitpid, from);
    return run_until_woken(call, real, [&](Word result, WakeKeys& keys) {
        if (const pid_t child = child_of(static_cast<int>(result)); child > 0) {
            keys.add(key_of(Awaited::Exit, child));
        }
    });
}

}  // namespace

bool prepare_for_worker(const Registers& from) {
    this_process.prepare();
    if (!this_process.is_wanted() || busy_state.is_busy || !is_users_code(from.pc) ||
        this_thread.is_in_runtime()) {
        return false;
    }
    const Unnoticed unnoticed;
    if (may_be_in_signal_handler()) {
        return false;
    }
    return this_thread.location() != nullptr ||
           (!this_process.is_recording() && !is_system_tool() && this_thread.begin() != nullptr);
}

void mark_birth() {
    if (const Access access(Access::If::Recorded, caller().sp); access) {
        access->write(access->now(), wakes(key_of(Awaited::Birth, this_process.id())));
    }
}

void begin_worker() {
    const Unnoticed unnoticed;
    this_thread.begin();
}

// Its files shrink only when they are closed, and a script may start thousands of commands.
void end_worker_before_exec() {
    if (this_process.is_forked() && !this_process.is_parallel() && !busy_state.is_busy &&
        this_process.is_this_process() && this_thread.location() != nullptr) {
        this_process.define(JournalLines().add(layout::word::exec));
        this_thread.end(Thread::unknown_exit_status);
    }
}

#define WAITSCOPE_WAIT_WRAPPER(name, options)                     \
    WAITSCOPE_WRAPPER(name, 4) {                                  \
        static constinit WaitFunction next{#name};                \
        return await_child(caller(), options, next, {a, b, c, d}, \
                           [](pid_t child) { return child; });    \
    }

WAITSCOPE_WAIT_WRAPPER(wait, 0)
WAITSCOPE_WAIT_WRAPPER(wait3, b)
WAITSCOPE_WAIT_WRAPPER(wait4, c)
WAITSCOPE_WAIT_WRAPPER(waitpid, c)

WAITSCOPE_WRAPPER(waitid, 4) {
    static constinit WaitFunction next{"waitid"};
    return await_child(caller(), d, next, {a, b, c, d}, [&](int result) {
        return result == 0 && c != 0 ? pointer_in<siginfo_t>(c)->si_pid : 0;
    });
}

}  // namespace waitscope::record
