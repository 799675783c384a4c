#pragma once

#include <map>
#include <tuple>

#include "archive/code_names.h"
#include "archive/python_names.h"
#include "otf2/archive_writer.h"

namespace waitscope::archive {

// One thread's call tree, with the code at each node's address.
struct NamedTree {
    std::vector<record::layout::Node> nodes;
    std::vector<CodeId> codes;
};

// Merges the threads' call trees into regions and calling contexts. Only one thread may use it.
class CallTrees {
public:
    CallTrees(otf2::ArchiveWriter& writer, const CodeNames& names)
        : writer_(writer), names_(names) {}

    // Returns each node's ref: a region's or a calling context's, as the journal's style has it.
    std::vector<uint64_t> add(const Journal& journal, const NamedTree& tree);
    // The ref that events of the journal's style have for a region without callers.
    uint32_t root(const Journal& journal, const trace::Region& region, const std::string& symbol);
    const std::string& name_of(const Journal& journal, const NamedTree& tree, size_t node);

private:
    enum class CallSiteId : uint32_t {};

    // A calling context without its parent.
    struct CallSite {
        trace::RegionRef region{};
        std::string file{};
        uint32_t line = 0;
        std::vector<trace::RegionRef> inlined{};

        bool operator<(const CallSite& other) const {
            return std::tie(region, file, line, inlined) <
                   std::tie(other.region, other.file, other.line, other.inlined);
        }
    };

    // What a node stands for, wherever it is in the tree.
    struct Meaning {
        std::string name;
        CallSiteId site{};
    };

    struct ContextKey {
        trace::CallingContextRef parent;
        CallSiteId site;

        bool operator==(const ContextKey&) const = default;
    };

    const Meaning& meaning_of(const Journal& journal, const NamedTree& tree, size_t index);
    Meaning define_function(const record::layout::Node& node, const Code& code,
                            bool is_under_python);
    const Meaning& meaning_in_python(const Journal& journal, const record::layout::Node& node);
    Meaning define_construct(trace::Region region, const record::layout::Node& node,
                             const Code& code);
    CallSiteId id_of(const CallSite& site);
    trace::CallingContextRef context(trace::CallingContextRef parent, CallSiteId id);
    trace::RegionRef define(const trace::Region& region, const std::string& symbol);
    trace::RegionRef define(const symbols::Function& function, trace::Paradigm paradigm,
                            trace::RegionRole role = trace::RegionRole::Function);

    otf2::ArchiveWriter& writer_;
    const CodeNames& names_;
    PythonNames python_names_;
    // By code, the journal's number and name of the region, and whether the process runs Python.
    std::map<std::tuple<CodeId, uint32_t, std::string_view, bool>, Meaning> meanings_;
    std::map<std::pair<uint64_t, uint32_t>, Meaning> python_meanings_;  // By key and line.
    std::map<std::tuple<std::string, std::string, uint32_t, trace::Paradigm>, trace::RegionRef>
        regions_;
    IdVector<CallSiteId, CallSite> sites_;
    std::map<CallSite, CallSiteId> site_ids_;
    FlatMap<ContextKey, trace::CallingContextRef> contexts_;
};

}  // namespace waitscope::archive
