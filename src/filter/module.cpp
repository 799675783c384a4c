// The module that the recorder loads with --filter. The recorder calls it from one thread at a
// time.

#include <map>
#include <vector>

#include "filter/filter.h"
#include "symbols/module_symbols.h"

namespace waitscope::record::filter_module {
namespace {

struct Loaded {
    const filter::Call& call_of(const Callee& callee) {
        const auto [entry, is_new] = calls.try_emplace(
            {callee.name != nullptr ? callee.name : callee.module, callee.address});
        if (is_new && callee.name != nullptr) {
            entry->second = {callee.name, callee.name, ""};
        } else if (is_new) {
            const symbols::ModuleSymbols& module =
                modules.try_emplace(callee.module, callee.module).first->second;
            const symbols::Function function =
                module.function_at(callee.address).value_or(symbols::Function{});
            entry->second = {function.name, function.symbol, function.source.file};
        }
        return entry->second;
    }

    std::unique_ptr<filter::Filter> rules;
    std::map<std::string, symbols::ModuleSymbols> modules{};
    std::map<std::pair<std::string, uintptr_t>, filter::Call> calls{};
};

// Never destroyed, since the program's own destructors are instrumented too.
Loaded* loaded = nullptr;

}  // namespace

[[gnu::visibility("default")]] bool waitscope_filter_load(const char* path) {
    try {
        loaded = new Loaded{filter::read_filter(path)};
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

[[gnu::visibility("default")]] Verdict waitscope_filter_judge(const Callee* path, size_t depth,
                                                              int64_t rank) {
    try {
        std::vector<filter::Call> calls;
        for (const Callee& callee : std::span(path, depth)) {
            calls.push_back(loaded->call_of(callee));
        }
        return loaded->rules->judge(calls, rank);
    } catch (const std::exception&) {
        return filter::always;
    }
}

[[gnu::visibility("default")]] bool waitscope_filter_drops_rank(int64_t rank) {
    return loaded->rules->drops_rank(rank);
}

}  // namespace waitscope::record::filter_module
