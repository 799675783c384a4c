#include "record/core/filter.h"

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <mutex>

#include "record/system/handle_table.h"
#include "record/system/loader.h"
#include "record/system/scratch.h"

namespace waitscope::record {
namespace {

using filter_module::Callee;

struct LoadedFilter {
    decltype(filter_module::waitscope_filter_judge)* judge = nullptr;
    decltype(filter_module::waitscope_filter_drops_rank)* drops_rank = nullptr;
    SpinLock lock;
};

constinit LoadedFilter filter;
constinit HandleTable<uintptr_t, const char*> region_names{true};
constinit HandleTable<uint64_t, const char*> module_paths{true};

// Only a filter needs the texts again.
const char* keep_for_filter(std::string_view text) {
    return filter.judge == nullptr ? nullptr : ::strndup(text.data(), text.size());
}

Callee callee_of(Region region, uintptr_t address) {
    if (region == Region::Named) {
        return {region_names.find(address).value_or(""), "", 0};
    }
    const std::optional<Module> module = module_at(address);
    if (!module) {
        return {nullptr, "", 0};
    }
    const char* path = module_paths.find_or_put(hash_of(module->name) ^ module->bias, [&] {
        Text found;
        append_mapped_path(address, found);
        return keep_for_filter(found.c_str());
    });
    return {nullptr, path != nullptr ? path : "", address - module->bias};
}

bool is_filtered_kind(const Frame& frame) {
    return frame.region == Region::Instrumented || frame.region == Region::Named;
}

}  // namespace

void load_filter() {
    const char* rules = std::getenv(filter_variable);
    filter.lock.unlock();  // A forked child may have inherited it locked.
    if (rules == nullptr || filter.judge != nullptr) {
        return;
    }
    const LoaderCall loader_call;
    Text path;
    append_path_beside_recorder(filter_module::file_name, path);
    void* module = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    const auto load = module == nullptr
                          ? nullptr
                          : reinterpret_cast<decltype(filter_module::waitscope_filter_load)*>(
                                definition_in(module, "waitscope_filter_load"));
    if (load == nullptr || !load(rules)) {
        Text note;
        note << "the filter is not applied: " << (load == nullptr ? path.view() : "its file")
             << " cannot be loaded on this host";
        this_process.define(JournalLines().add(layout::word::note, note.view()));
        return;
    }
    filter.drops_rank = reinterpret_cast<decltype(filter.drops_rank)>(
        definition_in(module, "waitscope_filter_drops_rank"));
    filter.judge =
        reinterpret_cast<decltype(filter.judge)>(definition_in(module, "waitscope_filter_judge"));
}

bool is_rank_filtered_out() {
    return filter.judge != nullptr && filter.drops_rank(this_process.rank());
}

filter_module::Verdict judge_call(const Location& location, Region region, uintptr_t address) {
    if (filter.judge == nullptr) {
        return {UINT64_MAX, false};
    }
    const Unnoticed unnoticed;
    const CallPath& path = location.path();
    const Scratch<Callee> callees(static_cast<int>(path.entered_index()) + 1);
    int depth = 0;
    for (uint32_t index = 1; index <= path.entered_index() && callees.size() > 0; ++index) {
        if (is_filtered_kind(path[index]) && !path[index].is(Frame::Silent)) {
            callees[depth++] = callee_of(path[index].region, path[index].address);
        }
    }
    callees[depth++] = callee_of(region, address);
    const std::lock_guard lock(filter.lock);
    return filter.judge(callees.data(), depth, this_process.rank());
}

uintptr_t define_name(std::string_view name) {
    const uintptr_t key = hash_of(name);
    region_names.find_or_put(key, [&] {
        this_process.define(JournalLines().add(layout::word::name, key, name));
        return keep_for_filter(name);
    });
    return key;
}

void forget_names() {
    region_names.abandon();
    module_paths.abandon();
}

}  // namespace waitscope::record
