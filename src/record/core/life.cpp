// The recorder's part in the loading, forking and end of a process.

#include <cstdlib>

#include "record/core/filter.h"
#include "record/core/thread.h"
#include "record/system/next.h"

namespace waitscope::record {
namespace {

void on_exit_of_process(int status, void* /*unused*/) {
    if (this_process.is_recording()) {
        this_thread.end(status);
        const Busy busy;
        EventFile::save_unmapped();
        this_process.tie_clock();
    }
}

// The child does not inherit the mappings or the timers, and must not write to its parent's files.
void in_forked_child() {
    this_thread.forget();
    this_process.start_over();
    EventFile::forget_unmapped();
    CallTree::forget_modules();
    forget_names();
}

bool has_openmp() {
    const Unnoticed unnoticed;
    const bool found = ::dlsym(RTLD_DEFAULT, "omp_get_thread_num") != nullptr;
    ::dlerror();
    return found;
}

[[gnu::constructor]] void on_load() {
    this_process.prepare();
    if (!this_process.is_wanted()) {
        return;
    }
    const Busy busy;
    // Registered this early, it runs after the program's own handlers, which may still call MPI.
    ::on_exit(on_exit_of_process, nullptr);
    ::pthread_atfork(nullptr, nullptr, in_forked_child);
    // The serial code before the first parallel region idles threads too, so it needs samples.
    if (has_openmp()) {
        this_thread.begin();
    }
}

}  // namespace

// Another library may be loaded at the same addresses.
WAITSCOPE_EXPORTED int dlclose(void* handle) noexcept {
    static constinit Next<int(void*)> next{"dlclose"};
    const int result = next(handle);
    this_process.invalidate_code();
    return result;
}

}  // namespace waitscope::record
