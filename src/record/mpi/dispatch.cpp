#include "record/mpi/dispatch.h"

#include <dlfcn.h>
#include <link.h>

#include <cstring>

#include "record/core/process.h"

namespace waitscope::record::mpi {

constinit FunctionTable next_functions{};

namespace {

constinit FunctionTable targets{};
constinit void* private_library = nullptr;

// Python and plug-in hosts load MPI where only its own handle finds it.
void* find_private_library() {
    for (const link_map* object = _r_debug.r_map; object != nullptr; object = object->l_next) {
        void* handle = ::dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
        if (handle == nullptr) {
            continue;
        }
        const void* init = ::dlsym(handle, "MPI_Init");
        if (init != nullptr && init != ::dlsym(RTLD_DEFAULT, "MPI_Init")) {
            return handle;
        }
        ::dlclose(handle);
    }
    return nullptr;
}

void* next_symbol(const char* name) {
    return ::dlsym(private_library != nullptr ? private_library : RTLD_NEXT, name);
}

void attach_wrappers() {
    Dl_info library{};
    const void* init = next_symbol("PMPI_Init");
    if (::dladdr(init != nullptr ? init : next_symbol("MPI_Init"), &library) == 0) {
        return;
    }
    const char* slash = std::strrchr(library.dli_fname, '/');
    if (!open_mpi::attach(slash == nullptr ? library.dli_fname : slash + 1)) {
        Text note;
        note << "uses " << library.dli_fname << ", and waitscope records only Open MPI 3 to 5";
        this_process.leave_note(note.view());
    }
}

// Does nothing while no MPI is loaded, so that a call made too early does not spoil later ones.
void connect() {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    const Unnoticed unnoticed;
    ::pthread_mutex_lock(&mutex);
    if (next_functions[index_of(Function::Init)] == nullptr) {
        private_library = next_symbol("MPI_Init") == nullptr ? find_private_library() : nullptr;
        for (size_t index = 0; index < targets.size(); ++index) {
            next_functions[index] = next_symbol(functions[index].name);
            route(static_cast<Function>(index), next_functions[index]);
        }
        // Another library's constructor may call MPI before ours has run.
        this_process.prepare();
        if (this_process.is_wanted()) {
            attach_wrappers();
        }
        ::dlerror();
    }
    ::pthread_mutex_unlock(&mutex);
}

// Every argument of an MPI function is an integer or a pointer, and so fits a word.
using Word = uintptr_t;

template <class... Words>
[[gnu::always_inline]] inline int forward(Function function, Words... words) {
    void* target = __atomic_load_n(&targets[index_of(function)], __ATOMIC_ACQUIRE);
    if (target == nullptr) [[unlikely]] {
        connect();
        target = targets[index_of(function)];
        if (target == nullptr) {
            constexpr int mpi_err_other = 16;
            return mpi_err_other;
        }
    }
    return reinterpret_cast<int (*)(Words...)>(target)(words...);
}

}  // namespace

void* library_symbol(const char* name) {
    // An executable may hold its own copy of a library's variable, and that is the one in use.
    void* global = ::dlsym(RTLD_DEFAULT, name);
    return global != nullptr ? global : next_symbol(name);
}

void route(Function function, void* wrapper) {
    if (next_functions[index_of(function)] != nullptr) {
        __atomic_store_n(&targets[index_of(function)], wrapper, __ATOMIC_RELEASE);
    }
}

// clang-format off
#define WAITSCOPE_WORDS_0(type)
#define WAITSCOPE_WORDS_1(type) type a
#define WAITSCOPE_WORDS_2(type) WAITSCOPE_WORDS_1(type), type b
#define WAITSCOPE_WORDS_3(type) WAITSCOPE_WORDS_2(type), type c
#define WAITSCOPE_WORDS_4(type) WAITSCOPE_WORDS_3(type), type d
#define WAITSCOPE_WORDS_5(type) WAITSCOPE_WORDS_4(type), type e
#define WAITSCOPE_WORDS_6(type) WAITSCOPE_WORDS_5(type), type f
#define WAITSCOPE_WORDS_7(type) WAITSCOPE_WORDS_6(type), type g
#define WAITSCOPE_WORDS_8(type) WAITSCOPE_WORDS_7(type), type h
#define WAITSCOPE_WORDS_9(type) WAITSCOPE_WORDS_8(type), type i
#define WAITSCOPE_WORDS_10(type) WAITSCOPE_WORDS_9(type), type j
#define WAITSCOPE_WORDS_11(type) WAITSCOPE_WORDS_10(type), type k
#define WAITSCOPE_WORDS_12(type) WAITSCOPE_WORDS_11(type), type l

#define WAITSCOPE_EXPORT(name, arity, role)                                                   \
    extern "C" [[gnu::visibility("default")]] int MPI_##name(WAITSCOPE_WORDS_##arity(Word)) { \
        const auto call = [](auto... words) { return forward(Function::name, words...); };    \
        return call(WAITSCOPE_WORDS_##arity());                                               \
    }
WAITSCOPE_MPI_FUNCTIONS(WAITSCOPE_EXPORT)
// clang-format on

}  // namespace waitscope::record::mpi
