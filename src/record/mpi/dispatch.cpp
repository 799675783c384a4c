#include "record/mpi/dispatch.h"

#include <cerrno>
#include <mutex>

#include "record/core/thread.h"
#include "record/system/loader.h"
#include "record/system/spin_lock.h"
#include "record/system/words.h"

namespace waitscope::record::mpi {

constinit thread_local void* intended_function = nullptr;
constinit FunctionTable profiling_functions{};

namespace {

constinit FunctionTable next_functions{};
constinit FunctionTable wrappers{};
constinit std::atomic<bool> is_connected = false;
constinit std::atomic<bool> has_all_wrappers = false;

[[gnu::constructor]] void forget_wrappers_at_fork() {
    ::pthread_atfork(nullptr, nullptr, [] {
        if (std::exchange(wrappers, {})[index_of(Function::Init)] != nullptr) {
            has_all_wrappers = true;
        }
    });
}

// A library is known by the name that it was built with, not by that of its file.
bool attach_known([[maybe_unused]] std::string_view soname) {
    bool is_attached = false;
#ifdef WAITSCOPE_HAS_OPEN_MPI
    is_attached = is_attached || open_mpi::attach(soname);
#endif
#ifdef WAITSCOPE_HAS_MPICH
    is_attached = is_attached || mpich::attach(soname);
#endif
    return is_attached;
}

void attach_wrappers(const LibraryNames& library) {
    if (library.file != nullptr && !attach_known(library.soname)) {
        Text note;
        note << "uses " << library.file << ", and this waitscope has wrappers for "
             << WAITSCOPE_MPI_NAMES;
        this_process.note_unrecorded_program(program_invocation_short_name, note.view());
    }
}

// Does nothing while no MPI is loaded, so that a call made too early does not spoil later ones.
void connect() {
    static constinit SpinLock lock;
    const Unnoticed unnoticed;
    const std::lock_guard guard(lock);
    if (is_connected) {
        return;
    }
    for (size_t index = 0; index < std::size(functions); ++index) {
        next_functions[index] = runtime_definition(functions[index].name());
        profiling_functions[index] = runtime_definition(functions[index].profiling_name);
    }
    const void* init = next_functions[index_of(Function::Init)];
    const void* librarys_init = profiling_functions[index_of(Function::Init)];
    if (init == nullptr) {
        return;
    }
    keep_loaded(init);
    this_process.prepare();
    if (this_process.is_wanted()) {
        attach_wrappers(library_at(librarys_init != nullptr ? librarys_init : init));
    }
    is_connected = true;
}

// A library may bring more functions later, as a tool for MPI may.
[[gnu::cold]] void* look_again(Function function, FunctionTable& reals) {
    const FunctionInfo& info = functions[index_of(function)];
    const char* name = &reals == &next_functions ? info.name() : info.profiling_name;
    void* real = reals[index_of(function)] = runtime_definition(name);
    if (real == nullptr) {
        end_for_lack_of(name);
    }
    return real;
}

[[gnu::cold]] void report_missing_wrapper(Function function) {
    static constinit std::atomic<bool> is_reported = false;
    if (!is_reported && !this_thread.is_in_runtime()) {
        Text what;
        what << "calls like " << functions[index_of(function)].name()
             << " are not recorded: they need a waitscope that was built with this MPI, and a "
                "process that has not forked";
        this_process.report_loss(is_reported, what.view());
    }
}

[[gnu::noinline]] void* target_for(Function function, FunctionTable& reals, uintptr_t sp) {
    if (!is_connected.load(std::memory_order_acquire)) [[unlikely]] {
        connect();
    }
    void* real = reals[index_of(function)];
    void* const wrapper = __atomic_load_n(&wrappers[index_of(function)], __ATOMIC_ACQUIRE);
    if (real == nullptr) [[unlikely]] {
        real = look_again(function, reals);
    }
    if (wrapper == nullptr) [[unlikely]] {
        if (has_all_wrappers) {
            report_missing_wrapper(function);
        }
        return real;
    }
    if (!Access(Access::If::Wanted, sp)) {
        return real;
    }
    intended_function = real;
    return wrapper;
}

template <class... Words>
[[gnu::always_inline]] inline Word forward(Function function, FunctionTable& reals,
                                           Words... words) {
    void* target = target_for(function, reals, reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()));
    return reinterpret_cast<Word (*)(Words...)>(target)(words...);
}

}  // namespace

void* library_symbol(const char* name) {
    // An executable may hold its own copy of a library's variable, and that is the one in use.
    void* copy = programs_definition(name);
    return copy != nullptr ? copy : runtime_definition(name);
}

void route(Function function, void* wrapper) {
    __atomic_store_n(&wrappers[index_of(function)], wrapper, __ATOMIC_RELEASE);
}

void end_routing() {
    has_all_wrappers = true;
}

// clang-format off
#define WAITSCOPE_FORWARD(function, reals, ...) forward(function, reals __VA_OPT__(,) __VA_ARGS__)
#define WAITSCOPE_EXPORT(name, arity, role)                                                       \
    WAITSCOPE_WRAPPER(MPI_##name, arity) {                                                        \
        return WAITSCOPE_FORWARD(Function::name, next_functions, WAITSCOPE_WORDS_##arity());      \
    }                                                                                             \
    WAITSCOPE_WRAPPER(PMPI_##name, arity) {                                                       \
        return WAITSCOPE_FORWARD(Function::name, profiling_functions, WAITSCOPE_WORDS_##arity()); \
    }
#define WAITSCOPE_EXPORT_BOTH(name, arity, role) \
    WAITSCOPE_EXPORT(name, arity, role) WAITSCOPE_EXPORT(name##_c, arity, role)
WAITSCOPE_MPI_FUNCTIONS(WAITSCOPE_EXPORT, WAITSCOPE_EXPORT_BOTH)
// clang-format on

}  // namespace waitscope::record::mpi
