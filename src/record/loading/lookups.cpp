// The program's own calls of the loader.

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <utility>

#include "record/core/process.h"
#include "record/loading/wrappers.h"
#include "record/stack/modules.h"
#include "record/system/next.h"
#include "record/system/scope.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

using LookUp = void*(void*, const char*);

constinit Next<LookUp> next_dlsym{"dlsym"};

// These wrappers do not depend on who calls them, so they serve calls through a pointer as well.
bool is_recorded_by_handle(std::string_view name) {
    return name.starts_with("MPI_") || name.starts_with("PMPI_") ||
           (name.starts_with("cl") && name[2] >= 'A' && name[2] <= 'Z');
}

// Looks behind the recorder in the global scope, so that the loader fails in its own words.
void* look_past_recorder(void* /*handle*/, const char* name) {
    void* volatile found = next_dlsym(RTLD_NEXT, name);  // A tail call would change the caller.
    return found;
}

// Julia, ctypes and other foreign-function interfaces take functions from a library's handle, which
// would bypass the recorder. They get the wrapper if it leads to that very function.
void* look_up_by_handle(void* handle, const char* name) {
    void* wrapper = wrapper_named(name);
    const void* wrapped = is_recorded_by_handle(name) ? runtime_definition(name) : nullptr;
    void* found = next_dlsym(handle, name);
    if (found == wrapper) {
        // It is the executable's handle, which stands for the global scope.
        return look_past_recorder(handle, name) != nullptr ? wrapper : nullptr;
    }
    return found != nullptr && found == wrapped ? wrapper : found;
}

// A library that was linked without the C library's start-up code does not call our __gmon_start__.
// Its code is mostly reached through dlsym, though. A handle is the library's link_map.
void notice_library(void* handle) {
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT &&
        !module_at(reinterpret_cast<uintptr_t>(static_cast<link_map*>(handle)->l_ld))) {
        notice_loaded_modules();
    }
}

[[gnu::noinline]] LookUp* choose_look_up(void* handle, const char* name, uintptr_t caller) {
    notice_library(handle);
    // The sanitizers look up the C library's functions before much else works.
    if (name == nullptr || own_definition(name) == nullptr ||
        c_librarys_definition(name) != nullptr || wrapper_named(name) == nullptr) {
        return next_dlsym.get();
    }
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) {
        return look_up_by_handle;
    }
    const bool exists = programs_definition(name) != nullptr || is_visible_from(caller, name);
    return exists ? next_dlsym.get() : look_past_recorder;
}

}  // namespace

// This must end in a tail call: the loader takes the scope to search from the return address.
WAITSCOPE_WRAPPER(dlsym, 2) {
    const auto caller = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
    LookUp* look_up = choose_look_up(pointer_in<void>(a), pointer_in<char>(b), caller);
    return reinterpret_cast<Word (*)(Word, Word)>(reinterpret_cast<void*>(look_up))(a, b);
}

// The loader frees a message at its next call, which may be the recorder's. So the program gets a
// copy, which lasts until its own next error.
WAITSCOPE_EXPORTED char* dlerror() noexcept {
    static constinit Next<char*()> next{"dlerror"};
    static constinit thread_local char* copy = nullptr;
    char* message = next();
    if (message == nullptr) {
        return nullptr;
    }
    const Unnoticed unnoticed;
    std::free(std::exchange(copy, ::strdup(LoaderCall::without_mark(message))));
    return copy != nullptr ? copy : message;
}

// Another library may be loaded at the same addresses.
WAITSCOPE_EXPORTED int dlclose(void* handle) noexcept {
    static constinit Next<int(void*)> next{"dlclose"};
    const int result = next(handle);
    notice_loaded_modules();
    this_process.invalidate_code();
    return result;
}

}  // namespace waitscope::record
