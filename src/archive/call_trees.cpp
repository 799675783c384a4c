#include "archive/call_trees.h"
#include "trace/nameless.h"

#include <fmt/core.h>

namespace waitscope::archive {
namespace {

using record::layout::Node;
using trace::CallingContextRef;
using trace::Paradigm;
using trace::RegionRole;

symbols::Function function_of(const Node& node, const Code& code) {
    if (code.function) {
        return *code.function;
    }
    const std::string name = code.module_name.empty()
                                 ? "(unknown code)"
                                 : trace::name_of(trace::NamelessFunction{
                                       code.module_name, node.address - node.into_function});
    return {name, name, {}};
}

// The result lives as long as the journal.
std::string_view region_name_of(const Journal& journal, const Node& node) {
    if (const auto listed = journal.regions->find(node.region); listed != journal.regions->end()) {
        return listed->second.name;
    }
    if (node.region == record::layout::named_region && journal.names.contains(node.address)) {
        return journal.names.at(node.address);
    }
    return "(unknown region)";
}

trace::Region region_of_node(const Journal& journal, const Node& node) {
    if (const auto listed = journal.regions->find(node.region); listed != journal.regions->end()) {
        return listed->second;
    }
    return {std::string(region_name_of(journal, node)), "", 0, RegionRole::Code, Paradigm::User};
}

}  // namespace

trace::RegionRef CallTrees::define(const trace::Region& region, const std::string& symbol) {
    const auto [entry, is_new] =
        regions_.try_emplace({region.name, region.file, region.line, region.paradigm});
    if (is_new) {
        entry->second = writer_.add_region(region, symbol);
    }
    return entry->second;
}

trace::RegionRef CallTrees::define(const symbols::Function& function, Paradigm paradigm,
                                   RegionRole role) {
    return define({function.name, function.source.file, function.source.line, role, paradigm},
                  function.symbol);
}

CallTrees::CallSiteId CallTrees::id_of(const CallSite& site) {
    const auto [entry, is_new] = site_ids_.try_emplace(site);
    if (is_new) {
        entry->second = sites_.add(site);
    }
    return entry->second;
}

// Under a script, native code without lines is taken to be a library's.
CallTrees::Meaning CallTrees::define_function(const Node& node, const Code& code,
                                              bool is_under_python) {
    const symbols::Function function = function_of(node, code);
    if (node.region == record::layout::instrumented_function) {
        return {function.name, id_of({define(function, Paradigm::Compiler)})};
    }
    if (code.is_wrapper || (is_under_python && code.line.file.empty())) {
        return {function.name, id_of({define(function, Paradigm::Sampling, RegionRole::Wrapper)})};
    }
    CallSite site{define(function, Paradigm::Sampling), code.line.file, code.line.line};
    for (const symbols::Function& inlined : code.inlined) {
        site.inlined.push_back(define(inlined, Paradigm::Sampling));
    }
    return {function.name, id_of(site)};
}

// A parallel region or a task is named by its place, and a thread by its function.
CallTrees::Meaning CallTrees::define_construct(trace::Region region, const Node& node,
                                               const Code& code) {
    if (node.module != 0) {
        const symbols::SourceLine& source = code.line;
        if (region.paradigm == Paradigm::OpenMp && !source.file.empty()) {
            region.name +=
                fmt::format(" @{}:{}", Path(source.file).filename().string(), source.line);
        } else if (code.function) {
            region.name += " @" + code.function->name;
        }
        std::tie(region.file, region.line) = std::tie(source.file, source.line);
    }
    return {region.name, id_of({define(region, region.name)})};
}

const CallTrees::Meaning& CallTrees::meaning_in_python(const Journal& journal, const Node& node) {
    const auto listed = journal.python_functions.find(node.address);
    const bool is_listed = listed != journal.python_functions.end();
    const uint32_t line = is_listed ? node.into_function : 0;
    const auto [entry, is_new] = python_meanings_.try_emplace({is_listed ? node.address : 0, line});
    if (is_new) {
        const trace::Region region = python_names_.region_of(
            is_listed ? listed->second : PythonFunction{"(other Python code)", "<unknown>", 0});
        entry->second = {region.name, id_of({define(region, region.name), region.file, line})};
    }
    return entry->second;
}

const CallTrees::Meaning& CallTrees::meaning_of(const Journal& journal, const NamedTree& tree,
                                                size_t index) {
    const Node& node = tree.nodes[index];
    if (node.region == record::layout::python_function) {
        return meaning_in_python(journal, node);
    }
    const bool is_under_python = !journal.python_functions.empty();
    const bool is_function = node.region < record::layout::named_region;
    const auto [entry, is_new] =
        meanings_.try_emplace({tree.codes[index], node.region,
                               is_function ? std::string_view() : region_name_of(journal, node),
                               is_function && is_under_python});
    if (is_new) {
        const Code& code = names_[tree.codes[index]];
        entry->second = is_function ? define_function(node, code, is_under_python)
                                    : define_construct(region_of_node(journal, node), node, code);
    }
    return entry->second;
}

const std::string& CallTrees::name_of(const Journal& journal, const NamedTree& tree, size_t node) {
    return meaning_of(journal, tree, node).name;
}

std::vector<uint64_t> CallTrees::add(const Journal& journal, const NamedTree& tree) {
    std::vector<uint64_t> refs(tree.nodes.size());
    for (size_t index = 0; index < refs.size(); ++index) {
        const CallSiteId site = meaning_of(journal, tree, index).site;
        const uint32_t parent = tree.nodes[index].parent;
        if (journal.style == Style::Regions) {
            refs[index] = raw(sites_[site].region);
        } else if (parent == record::layout::no_node) {
            refs[index] = raw(context(none<CallingContextRef>, site));
        } else {
            refs[index] = raw(context(static_cast<CallingContextRef>(refs[parent]), site));
        }
    }
    return refs;
}

CallingContextRef CallTrees::context(CallingContextRef parent, CallSiteId id) {
    CallingContextRef& ref = *contexts_.insert({parent, id}, none<CallingContextRef>);
    if (ref == none<CallingContextRef>) {
        const CallSite& site = sites_[id];
        ref = writer_.add_context(site.region, site.file, site.line, parent, site.inlined);
    }
    return ref;
}

uint32_t CallTrees::root(const Journal& journal, const trace::Region& region,
                         const std::string& symbol) {
    const trace::RegionRef ref = define(region, symbol);
    return journal.style == Style::Regions ? raw(ref)
                                           : raw(context(none<CallingContextRef>, id_of({ref})));
}

}  // namespace waitscope::archive
