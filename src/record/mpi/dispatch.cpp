#include "record/mpi/dispatch.h"

#include <mutex>

#include "record/core/thread.h"
#include "record/system/private_library.h"
#include "record/system/spin_lock.h"
#include "record/system/words.h"

namespace waitscope::record::mpi {

constinit thread_local void* intended_function = nullptr;
constinit FunctionTable profiling_functions{};

namespace {

constinit FunctionTable next_functions{};
constinit FunctionTable wrappers{};
constinit std::atomic<bool> is_connected = false;
constinit void* private_library = nullptr;

void* next_symbol(const char* name) {
    return ::dlsym(private_library != nullptr ? private_library : RTLD_NEXT, name);
}

bool attach_known([[maybe_unused]] const char* file) {
    bool is_attached = false;
#ifdef WAITSCOPE_HAS_OPEN_MPI
    is_attached = is_attached || open_mpi::attach(file);
#endif
#ifdef WAITSCOPE_HAS_MPICH
    is_attached = is_attached || mpich::attach(file);
#endif
    return is_attached;
}

void attach_wrappers() {
    Dl_info library{};
    const void* init = next_symbol("PMPI_Init");
    if (::dladdr(init != nullptr ? init : next_symbol("MPI_Init"), &library) == 0) {
        return;
    }
    if (attach_known(file_name_of(library.dli_fname).data())) {
        ::pthread_atfork(nullptr, nullptr, [] { wrappers = {}; });
    } else {
        Text note;
        note << "uses " << library.dli_fname << ", and this waitscope has wrappers for "
             << WAITSCOPE_MPI_NAMES;
        this_process.leave_note(note.view());
    }
}

// Does nothing while no MPI is loaded, so that a call made too early does not spoil later ones.
void connect() {
    static constinit SpinLock lock;
    const Busy busy;
    const Unnoticed unnoticed;
    const std::lock_guard guard(lock);
    if (is_connected) {
        return;
    }
    private_library =
        next_symbol("MPI_Init") == nullptr ? find_private_library("MPI_Init") : nullptr;
    for (size_t index = 0; index < std::size(functions); ++index) {
        next_functions[index] = next_symbol(functions[index].name());
        profiling_functions[index] = next_symbol(functions[index].profiling_name);
    }
    this_process.prepare();
    if (this_process.is_wanted()) {
        attach_wrappers();
    }
    ::dlerror();
    is_connected = next_functions[index_of(Function::Init)] != nullptr;
}

[[gnu::noinline]] void* target_for(Function function, const FunctionTable& reals, uintptr_t sp) {
    if (!is_connected.load(std::memory_order_acquire)) [[unlikely]] {
        connect();
    }
    void* const real = reals[index_of(function)];
    void* const wrapper = __atomic_load_n(&wrappers[index_of(function)], __ATOMIC_ACQUIRE);
    if (real == nullptr) [[unlikely]] {
        constexpr int mpi_err_other = 16;
        return reinterpret_cast<void*>(+[] { return mpi_err_other; });
    }
    if (wrapper == nullptr || !Access(Access::If::Wanted, sp)) {
        return real;
    }
    intended_function = real;
    return wrapper;
}

template <class... Words>
[[gnu::always_inline]] inline Word forward(Function function, const FunctionTable& reals,
                                           Words... words) {
    void* target = target_for(function, reals, reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()));
    return reinterpret_cast<Word (*)(Words...)>(target)(words...);
}

}  // namespace

void* library_symbol(const char* name) {
    // An executable may hold its own copy of a library's variable, and that is the one in use.
    void* global = ::dlsym(RTLD_DEFAULT, name);
    return global != nullptr ? global : next_symbol(name);
}

void route(Function function, void* wrapper) {
    __atomic_store_n(&wrappers[index_of(function)], wrapper, __ATOMIC_RELEASE);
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
