#include "archive/call_trees.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

namespace waitscope::archive {
namespace {

using record::layout::Node;
using trace::Paradigm;
using trace::RegionRole;

bool is_unchanged(const JournalModule& module) {
    struct stat status {};
    return ::stat(module.path.c_str(), &status) == 0 &&
           static_cast<uint64_t>(status.st_size) == module.size &&
           static_cast<uint64_t>(status.st_mtime) == module.date;
}

bool is_language_library(std::string_view file) {
    constexpr std::string_view names[] = {"libc.so",  "libc-2",    "libm.so",  "libm-2",
                                          "libmvec",  "libstdc++", "libgcc_s", "libgfortran",
                                          "ld-linux", "linux-vdso"};
    return std::any_of(std::begin(names), std::end(names),
                       [&](std::string_view name) { return file.starts_with(name); });
}

}  // namespace

const CallTrees::Module& CallTrees::module_of(const Journal& journal, uint32_t number) {
    const auto listed = journal.modules.find(number);
    const JournalModule module =
        listed == journal.modules.end() ? JournalModule{"", 0, 0} : listed->second;
    const auto key = std::tuple(module.path, module.size, module.date);
    if (const auto known = modules_.find(key); known != modules_.end()) {
        return known->second;
    }
    const bool is_usable = is_unchanged(module);
    if (!is_usable && module.size > 0) {
        changed_modules_.insert(module.path);
    }
    return modules_
        .emplace(key, Module{Path(module.path).filename(),
                             symbols::ModuleSymbols(is_usable ? module.path : "")})
        .first->second;
}

trace::RegionRef CallTrees::define(const trace::Region& region, const std::string& symbol) {
    const auto [entry, is_new] =
        regions_.try_emplace({region.name, region.file, region.line, region.paradigm});
    if (is_new) {
        entry->second = writer_.add_region(region, symbol);
    }
    return entry->second;
}

trace::RegionRef CallTrees::define(const symbols::Function& function, Paradigm paradigm) {
    return define(
        {function.name, function.source.file, function.source.line, RegionRole::Function, paradigm},
        function.symbol);
}

CallTrees::Site CallTrees::function_site(const Module& module, const Node& node) {
    const std::string unknown =
        module.file_name.empty()
            ? "(unknown code)"
            : fmt::format("{}+{:#x}", module.file_name, node.address - node.into_function);
    const symbols::Function function =
        module.symbols.function_at(node.address).value_or(symbols::Function{unknown, unknown, {}});
    if (node.region == record::layout::instrumented_function) {
        return {function.name, define(function, Paradigm::Compiler)};
    }
    if (is_language_library(module.file_name) || module.symbols.is_stub(node.address)) {
        const symbols::SourceLine& source = function.source;
        return {function.name, define({function.name, source.file, source.line, RegionRole::Wrapper,
                                       Paradigm::Sampling},
                                      function.symbol)};
    }
    Site site{function.name, define(function, Paradigm::Sampling),
              module.symbols.line_at(node.address)};
    for (const symbols::Function& inlined : module.symbols.inlined_at(node.address)) {
        site.inlined.push_back(define(inlined, Paradigm::Sampling));
    }
    return site;
}

// A parallel region or a task is named by its place, and a thread by its function.
CallTrees::Site CallTrees::construct_site(trace::Region region, const Module& module,
                                          const Node& node) {
    if (node.module != 0) {
        const symbols::SourceLine source = module.symbols.line_at(node.address);
        const std::optional<symbols::Function> function = module.symbols.function_at(node.address);
        if (region.paradigm == Paradigm::OpenMp && !source.file.empty()) {
            region.name +=
                fmt::format(" @{}:{}", Path(source.file).filename().string(), source.line);
        } else if (function) {
            region.name += " @" + function->name;
        }
        std::tie(region.file, region.line) = std::tie(source.file, source.line);
    }
    return {region.name, define(region, region.name)};
}

const CallTrees::Site& CallTrees::site_of(const Journal& journal, const Node& node) {
    const Module& module = module_of(journal, node.module);
    trace::Region region{"(unknown region)", "", 0, RegionRole::Code, Paradigm::User};
    if (const auto listed = journal.regions.find(node.region); listed != journal.regions.end()) {
        region = listed->second;
    } else if (node.region == record::layout::named_region &&
               journal.names.contains(node.address)) {
        region.name = journal.names.at(node.address);
    }
    const auto [entry, is_new] =
        sites_.try_emplace({&module, node.address, node.region, region.name});
    if (is_new) {
        entry->second = node.region < record::layout::named_region
                            ? function_site(module, node)
                            : construct_site(region, module, node);
    }
    return entry->second;
}

std::string CallTrees::name_of(const Journal& journal, const Node& node) {
    return site_of(journal, node).name;
}

void CallTrees::add(const Journal& journal, std::span<const Node> nodes,
                    codec::Translation& translation) {
    const bool has_contexts = journal.style != Style::Regions;
    std::vector<uint64_t>& refs =
        translation.table(has_contexts ? codec::Mapping::CallingContext : codec::Mapping::Region)
            .dense;
    for (const Node& node : nodes) {
        const Site& site = site_of(journal, node);
        if (!has_contexts) {
            refs.push_back(raw(site.region));
            continue;
        }
        const auto parent = node.parent == record::layout::no_node
                                ? none<trace::CallingContextRef>
                                : static_cast<trace::CallingContextRef>(refs[node.parent]);
        refs.push_back(raw(context(parent, site)));
    }
}

trace::CallingContextRef CallTrees::context(trace::CallingContextRef parent, const Site& site) {
    const auto [entry, is_new] = contexts_.try_emplace(
        {parent, site.region, site.source.file, site.source.line, site.inlined});
    if (is_new) {
        entry->second = writer_.add_context(site.region, site.source.file, site.source.line, parent,
                                            site.inlined);
    }
    return entry->second;
}

uint32_t CallTrees::root(const Journal& journal, const trace::Region& region,
                         const std::string& symbol) {
    const Site site{region.name, define(region, symbol)};
    return journal.style == Style::Regions ? raw(site.region)
                                           : raw(context(none<trace::CallingContextRef>, site));
}

}  // namespace waitscope::archive
