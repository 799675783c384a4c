#include "archive/code_names.h"

#include <sys/stat.h>

#include <algorithm>
#include <mutex>

#include "archive/live_header.h"
#include "archive/parallel.h"
#include "archive/python_names.h"
#include "base/error.h"

namespace waitscope::archive {
namespace {

using record::layout::Node;

bool is_unchanged(const JournalModule& module) {
    struct stat status {};
    return ::stat(module.path.c_str(), &status) == 0 &&
           static_cast<uint64_t>(status.st_size) == module.size &&
           static_cast<uint64_t>(status.st_mtime) == module.date;
}

bool is_language_library(std::string_view file) {
    constexpr std::string_view names[] = {"libc.so",  "libc-2",     "libm.so",    "libm-2",
                                          "libmvec",  "libstdc++",  "libgcc_s",   "libgfortran",
                                          "ld-linux", "linux-vdso", "libpthread", "libdl.so",
                                          "libdl-2",  "librt.so",   "librt-2",    "ld-2"};
    return std::any_of(std::begin(names), std::end(names),
                       [&](std::string_view name) { return file.starts_with(name); });
}

}  // namespace

CodeNames::CodeNames(const Ranks& ranks) {
    merge_modules(ranks);
    collect_addresses(ranks);
    number_addresses();
    for_each_index(modules_.size(),
                   [&](size_t index) { look_up(modules_[id_at<ModuleId>(index)]); });
}

void CodeNames::merge_modules(const Ranks& ranks) {
    std::map<std::tuple<std::string_view, uint64_t, uint64_t>, ModuleId> known;
    known[{"", 0, 0}] = modules_.add({{"", 0, 0}});
    for (const Rank& rank : ranks.ranks) {
        std::map<uint32_t, ModuleId>& by_number = modules_of_rank_.emplace_back();
        if (rank.journal == nullptr) {
            continue;
        }
        for (const auto& [number, file] : rank.journal->modules) {
            const auto [entry, is_new] = known.try_emplace({file.path, file.size, file.date});
            if (is_new) {
                entry->second = modules_.add({file});
            }
            by_number[number] = entry->second;
        }
    }
}

// The trees are not kept, since those of a large run would not fit into memory.
void CodeNames::collect_addresses(const Ranks& ranks) {
    const std::vector<RankThread> threads = ranks.all_threads();
    std::mutex mutex;
    for_each_index(threads.size(), [&](size_t index) {
        const auto [journal, rank, thread] = threads[index];
        if (journal == nullptr) {
            return;
        }
        FlatMap<Address, bool> distinct;
        for (const Node& node : read_nodes(*journal, thread)) {
            distinct.insert(address_of(rank, node));
        }
        const std::lock_guard lock(mutex);
        distinct.for_each([&](const Address& address, bool /*unused*/) { ids_.insert(address); });
    });
}

// Sorting removes the order in which the threads found them.
void CodeNames::number_addresses() {
    ids_.for_each([&](const Address& address, CodeId /*not_yet_set*/) {
        modules_[address.module].addresses.push_back(address);
    });
    for (Module& module : modules_) {
        std::sort(module.addresses.begin(), module.addresses.end());
        for (const Address& address : module.addresses) {
            ids_[address] = codes_.add({});
        }
    }
}

void CodeNames::look_up(Module& module) {
    if (module.addresses.empty()) {
        return;
    }
    const bool is_usable = is_unchanged(module.file);
    module.has_changed = !is_usable && module.file.size > 0;
    const symbols::ModuleSymbols symbols(is_usable ? module.file.path : "");

    for (const Address& address : module.addresses) {
        const Code& code = codes_[*ids_.find(address)] =
            describe(address, module.file.path, symbols);
        module.lacks_symbols =
            module.lacks_symbols || (is_usable && !code.function && address.use != Use::NoCode);
    }
    module.build_id = module.lacks_symbols ? symbols::build_id_of(module.file.path) : "";
}

Code CodeNames::describe(const Address& address, const std::string& module_path,
                         const symbols::ModuleSymbols& symbols) {
    Code code;
    if (address.use == Use::NoCode) {
        return code;
    }
    code.module_name = Path(module_path).filename();
    code.function = symbols.function_at(address.offset);
    if (address.use == Use::Construct) {
        code.line = symbols.line_at(address.offset);
    } else if (address.use == Use::StackFrame) {
        code.is_wrapper = is_language_library(code.module_name) ||
                          is_in_python_library(module_path) || symbols.is_stub(address.offset);
        if (!code.is_wrapper) {
            code.line = symbols.line_at(address.offset);
            code.inlined = symbols.inlined_at(address.offset);
        }
    }
    return code;
}

CodeNames::Address CodeNames::address_of(uint32_t rank, const Node& node) const {
    const auto listed = modules_of_rank_[rank].find(node.module);
    const ModuleId module = listed == modules_of_rank_[rank].end() ? ModuleId{} : listed->second;
    switch (node.region) {
    case record::layout::unwound_function:
        return {module, Use::StackFrame, node.address};
    case record::layout::instrumented_function:
        return {module, Use::InstrumentedFunction, node.address};
    default:
        return {module, node.module == 0 ? Use::NoCode : Use::Construct, node.address};
    }
}

CodeId CodeNames::find(uint32_t rank, const Node& node) const {
    const CodeId* id = ids_.find(address_of(rank, node));
    if (id == nullptr) {
        throw Error("a process was still adding to the recording while its archive was made");
    }
    return *id;
}

std::set<std::string> CodeNames::changed_modules() const {
    std::set<std::string> paths;
    for (const Module& module : modules_) {
        if (module.has_changed) {
            paths.insert(module.file.path);
        }
    }
    return paths;
}

std::set<std::string> CodeNames::stripped_modules() const {
    std::set<std::string> lines;
    for (const Module& module : modules_) {
        if (module.lacks_symbols) {
            lines.insert((module.build_id.empty() ? "-" : module.build_id) + " " +
                         module.file.path);
        }
    }
    return lines;
}

}  // namespace waitscope::archive
