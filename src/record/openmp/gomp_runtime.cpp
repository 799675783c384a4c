#include "record/openmp/gomp_runtime.h"

#include <dlfcn.h>

#include "record/core/thread.h"
#include "record/system/handle_table.h"
#include "record/system/loader.h"

namespace waitscope::record::gomp {
namespace {

constexpr const char* landmark = "omp_get_thread_num";
constexpr Runtime no_runtime;

constinit std::atomic<const Runtime*> global_runtime = nullptr;
constinit HandleTable<uint64_t, const Runtime*> runtimes_by_module{true};
constinit thread_local const Runtime* threads_runtime = nullptr;

constexpr const char* names[] = {
#define WAITSCOPE_NAME(name, ...) #name,
    WAITSCOPE_ALL_GOMP_FUNCTIONS(WAITSCOPE_NAME)
#undef WAITSCOPE_NAME
};

// Null if look_up(name) finds no runtime.
template <class LookUp>
const Runtime* load(LookUp&& look_up) {
    void* found = look_up(landmark);
    Runtime* runtime = found == nullptr ? nullptr : PageMemory::make<Runtime>();
    if (runtime == nullptr) {
        return nullptr;
    }
    for (size_t index = 0; index < std::size(names); ++index) {
        runtime->entries[index] = reinterpret_cast<Runtime::Entry*>(look_up(names[index]));
    }
    const auto query = [&](const char* name) { return reinterpret_cast<int (*)()>(look_up(name)); };
    runtime->thread_number = query(landmark);
    runtime->team_size = query("omp_get_num_threads");
    keep_loaded(found);  // This table must outlive the plug-in that brought the runtime.
    const LibraryNames library = library_at(found);
    runtime->is_gnu = library.soname.starts_with("libgomp") &&
                      library_at(look_up("__kmpc_fork_call")).file != library.file;
    const auto can_cancel = runtime->is_gnu ? query("omp_get_cancellation") : nullptr;
    if (can_cancel != nullptr && can_cancel() != 0) {
        runtime->is_cancelled = reinterpret_cast<bool (*)(int)>(look_up("GOMP_cancellation_point"));
    }
    return runtime;
}

const Runtime* load_runtime_needed_by(const Module& module) {
    void* handle =
        module.name[0] == '\0' ? nullptr : ::dlopen(module.name, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) {
        return nullptr;
    }
    const Runtime* runtime = load([&](const char* name) { return definition_in(handle, name); });
    ::dlclose(handle);
    return runtime;
}

// In the order in which the loader would search.
const Runtime* find(const Module& module) {
    const LoaderCall loader_call;
    if (const Runtime* runtime = load(global_definition)) {
        return global_runtime = runtime;
    }
    const Runtime* runtime = load_runtime_needed_by(module);
    return runtime != nullptr ? runtime : load(loaded_definition);
}

}  // namespace

const char* name_of(Function function) {
    return names[static_cast<size_t>(function)];
}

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
