#pragma once

#include <map>
#include <set>
#include <tuple>

#include "archive/journal.h"
#include "codec/translation.h"
#include "otf2/archive_writer.h"
#include "symbols/module_symbols.h"

namespace waitscope::archive {

// Names the nodes of the threads' call trees, and merges them into regions and calling contexts.
class CallTrees {
public:
    explicit CallTrees(otf2::ArchiveWriter& writer) : writer_(writer) {}

    // Maps the nodes to what the journal's style makes of them.
    void add(const Journal& journal, std::span<const record::layout::Node> nodes,
             codec::Translation& translation);
    // The ref that events of the journal's style have for a region without callers.
    uint32_t root(const Journal& journal, const trace::Region& region, const std::string& symbol);
    std::string name_of(const Journal& journal, const record::layout::Node& node);

    // The modules that are no longer as they were in the run, and so have no names.
    const std::set<std::string>& changed_modules() const { return changed_modules_; }

private:
    struct Module {
        std::string file_name;
        symbols::ModuleSymbols symbols;
    };

    // What a node stands for, wherever it is in the tree.
    struct Site {
        std::string name;
        trace::RegionRef region{};
        symbols::SourceLine source{};
        std::vector<trace::RegionRef> inlined{};
    };

    const Module& module_of(const Journal& journal, uint32_t number);
    const Site& site_of(const Journal& journal, const record::layout::Node& node);
    Site function_site(const Module& module, const record::layout::Node& node);
    Site construct_site(trace::Region region, const Module& module,
                        const record::layout::Node& node);
    trace::CallingContextRef context(trace::CallingContextRef parent, const Site& site);
    trace::RegionRef define(const trace::Region& region, const std::string& symbol);
    trace::RegionRef define(const symbols::Function& function, trace::Paradigm paradigm);

    otf2::ArchiveWriter& writer_;
    std::map<std::tuple<std::string, uint64_t, uint64_t>, Module> modules_;
    std::set<std::string> changed_modules_;
    std::map<std::tuple<const Module*, uint64_t, uint32_t, std::string>, Site> sites_;
    std::map<std::tuple<std::string, std::string, uint32_t, trace::Paradigm>, trace::RegionRef>
        regions_;
    std::map<std::tuple<trace::CallingContextRef, trace::RegionRef, std::string, uint32_t,
                        std::vector<trace::RegionRef>>,
             trace::CallingContextRef>
        contexts_;
};

}  // namespace waitscope::archive
