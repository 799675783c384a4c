#include "record/openmp/gomp_runtime.h"

#include <dlfcn.h>

#include "record/core/thread.h"
#include "record/system/handle_table.h"
#include "record/system/private_library.h"

namespace waitscope::record::gomp {
namespace {

constexpr const char* landmark = "omp_get_thread_num";
constexpr Runtime no_runtime;

constinit std::atomic<const Runtime*> global_runtime = nullptr;
constinit HandleTable<uint64_t, const Runtime*> runtimes_by_module{true};
constinit thread_local const Runtime* threads_runtime = nullptr;

const Runtime* load(void* handle) {
    constexpr const char* names[] = {
#define WAITSCOPE_NAME(name, how) #name,
        WAITSCOPE_GOMP_FUNCTIONS(WAITSCOPE_NAME)
#undef WAITSCOPE_NAME
    };
    void* found = handle == nullptr ? nullptr : ::dlsym(handle, landmark);
    Runtime* runtime = found == nullptr ? nullptr : PageMemory::make<Runtime>();
    if (runtime == nullptr) {
        return nullptr;
    }
    for (size_t index = 0; index < std::size(names); ++index) {
        runtime->entries[index] = reinterpret_cast<Runtime::Entry*>(::dlsym(handle, names[index]));
    }
    const auto query = [&](const char* name) {
        return reinterpret_cast<int (*)()>(::dlsym(handle, name));
    };
    runtime->thread_number = query(landmark);
    runtime->team_size = query("omp_get_num_threads");
    const std::optional<Module> module = module_at(reinterpret_cast<uintptr_t>(found));
    // The handle is never closed: this table must outlive the plug-in that brought the runtime.
    void* own = module ? ::dlopen(module->name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    runtime->is_gnu = own != nullptr && file_name_of(module->name).starts_with("libgomp") &&
                      ::dlsym(own, "__kmpc_fork_call") == nullptr;
    const auto can_cancel = runtime->is_gnu ? query("omp_get_cancellation") : nullptr;
    if (can_cancel != nullptr && can_cancel() != 0) {
        runtime->is_cancelled =
            reinterpret_cast<bool (*)(int)>(::dlsym(own, "GOMP_cancellation_point"));
    }
    return runtime;
}

const Runtime* load_and_close(void* handle) {
    const Runtime* runtime = load(handle);
    if (handle != nullptr) {
        ::dlclose(handle);
    }
    return runtime;
}

const Runtime* find(const Module& module) {
    const Busy busy;
    const Unnoticed unnoticed;
    const Runtime* runtime = load(RTLD_NEXT);
    if (runtime != nullptr) {
        global_runtime = runtime;
    } else if (module.name[0] != '\0') {
        runtime = load_and_close(::dlopen(module.name, RTLD_LAZY | RTLD_NOLOAD));
    }
    runtime = runtime != nullptr ? runtime : load_and_close(find_private_library(landmark));
    ::dlerror();
    return runtime;
}

}  // namespace

const Runtime& runtime_for(uintptr_t address) {
    if (const Runtime* runtime = global_runtime.load(std::memory_order_acquire)) [[likely]] {
        return *runtime;
    }
    const Module module = module_at(address).value_or(Module{0, nullptr, ""});
    if (threads_runtime != nullptr && module.kind() == ModuleKind::Recorder) {
        return *threads_runtime;
    }
    const uint64_t key = hash_of(module.name) ^ module.bias;
    const Runtime* runtime = runtimes_by_module.find(key).value_or(nullptr);
    if (runtime == nullptr) {
        runtime = find(module);
        runtimes_by_module.put(key, runtime);
    }
    return runtime != nullptr ? *runtime : no_runtime;
}

void set_threads_runtime(const Runtime& runtime) {
    threads_runtime = &runtime;
}

}  // namespace waitscope::record::gomp
