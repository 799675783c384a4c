#include <fmt/core.h>

#include <map>
#include <set>

#include "check/rules.h"
#include "otf2/by_ref.h"

namespace waitscope::check {
namespace {

using namespace otf2;
using namespace trace;

template <class Ref>
uint64_t number_of(Ref ref) {
    return static_cast<uint64_t>(ref);
}

class DefinitionRules {
public:
    DefinitionRules(const RawDefinitions& file, Verdict& verdict)
        : file_(file), verdict_(verdict) {}

    void check() {
        if (file_.ticks_per_second == 0) {
            violate("the clock properties must give the ticks in a second",
                    "they are missing, or say 0");
        }
        for (const StringRef ref : file_.repeated_strings) {
            repeated("string", raw(ref));
        }
        check_system_tree();
        check_regions();
        check_groups();
        check_communicators();
        check_metrics();
    }

private:
    void violate(std::string_view rule, std::string place) {
        verdict_.add(Severity::Violation, rule, [&] { return place; });
    }

    void repeated(std::string_view kind, uint64_t ref) {
        violate("a ref must be defined only once",
                fmt::format("{} {} is defined again", kind, ref));
    }

    template <class Raw>
    auto unique(std::string_view kind, const std::vector<Raw>& definitions) {
        auto index = by_ref(definitions);
        for (const Raw& definition : definitions) {
            if (index.at(definition.self) != &definition) {
                repeated(kind, number_of(definition.self));
            }
        }
        return index;
    }

    // Refs that are left undefined on purpose pass, unless they are `required`.
    template <class Self, class Ref, class Index>
    void refers(std::string_view kind, Self self, std::string_view field, Ref ref,
                const Index& index, bool required = false) {
        const bool is_unset = number_of(ref) == UINT32_MAX;
        if (!index.contains(ref) && (required || !is_unset)) {
            violate("a definition must refer only to what is defined",
                    fmt::format("{} {} has the {} {}, which is not defined", kind, number_of(self),
                                field, is_unset ? "UNDEFINED" : std::to_string(number_of(ref))));
        }
    }

    template <class Index>
    void check_no_cycle(std::string_view kind, const Index& index) {
        std::map<typename Index::key_type, typename Index::key_type> reached_from;
        for (const auto& entry : index) {
            auto node = entry.first;
            while (index.contains(node) && reached_from.try_emplace(node, entry.first).second) {
                node = index.at(node)->parent;
                if (reached_from.contains(node) && reached_from[node] == entry.first) {
                    violate("parents must lead to a root",
                            fmt::format("{} {} is its own ancestor", kind, number_of(node)));
                }
            }
        }
    }

    void check_system_tree() {
        const auto nodes = unique("system tree node", file_.nodes);
        for (const RawNode& node : file_.nodes) {
            refers("system tree node", node.self, "name", node.name, file_.strings);
            refers("system tree node", node.self, "class", node.class_name, file_.strings);
            refers("system tree node", node.self, "parent", node.parent, nodes);
        }
        check_no_cycle("system tree node", nodes);
        for (const auto& [node, domain] : file_.domains) {
            refers("domain", domain, "node", node, nodes, true);
        }
        const auto groups = unique("location group", file_.location_groups);
        for (const RawLocationGroup& group : file_.location_groups) {
            refers("location group", group.self, "name", group.name, file_.strings);
            refers("location group", group.self, "parent", group.parent, nodes);
            refers("location group", group.self, "creator", group.creator, groups);
        }
        for (const auto& [ref, location] : unique("location", file_.locations)) {
            refers("location", ref, "name", location->name, file_.strings);
            refers("location", ref, "location group", location->group, groups, true);
        }
    }

    void check_regions() {
        const auto regions = unique("region", file_.regions);
        for (const RawRegion& region : file_.regions) {
            refers("region", region.self, "name", region.name, file_.strings, true);
            refers("region", region.self, "source file", region.file, file_.strings);
        }
        const auto contexts = unique("calling context", file_.contexts);
        for (const RawContext& context : file_.contexts) {
            refers("calling context", context.self, "region", context.region, regions, true);
            refers("calling context", context.self, "parent", context.parent, contexts);
        }
        check_no_cycle("calling context", contexts);
        for (const auto& [ref, attribute] : unique("attribute", file_.attributes)) {
            refers("attribute", ref, "name", attribute->value, file_.strings);
        }
        for (const auto& [ref, parameter] : unique("parameter", file_.parameters)) {
            refers("parameter", ref, "name", parameter->value, file_.strings);
        }
    }

    void check_groups() {
        const auto locations = by_ref(file_.locations);
        std::map<Paradigm, size_t> sizes;
        for (const RawGroup& group : file_.groups) {
            if (group.type == GroupType::CommLocations) {
                sizes[group.paradigm] = std::max(sizes[group.paradigm], group.members.size());
                for (const uint64_t member : group.members) {
                    refers("group", group.self, "location", LocationRef{member}, locations, true);
                }
            }
        }
        for (const RawGroup& group : file_.groups) {
            const auto largest = std::max_element(group.members.begin(), group.members.end());
            if (group.type == GroupType::CommGroup && largest != group.members.end() &&
                *largest >= sizes[group.paradigm]) {
                violate("a group's members must be ranks in its paradigm's list of locations",
                        fmt::format("group {} has the member {}, and the list has {}",
                                    raw(group.self), *largest, sizes[group.paradigm]));
            }
        }
    }

    void check_communicators() {
        const auto groups = unique("group", file_.groups);
        const auto comms = unique("communicator", file_.comms);
        for (const RawComm& comm : file_.comms) {
            refers("communicator", comm.self, "name", comm.name, file_.strings);
            refers("communicator", comm.self, "group", comm.group, groups, true);
            refers("communicator", comm.self, "second group", comm.second_group, groups);
            refers("communicator", comm.self, "parent", comm.parent, comms);
        }
        for (const auto& [ref, window] : unique("window", file_.windows)) {
            refers("window", ref, "communicator", window->value, comms, true);
        }
        for (const auto& [ref, handle] : unique("I/O handle", file_.io_handles)) {
            refers("I/O handle", ref, "communicator", handle->value, comms);
        }
    }

    void check_metrics() {
        const auto members = unique("metric member", file_.counters);
        const auto classes = unique("metric", file_.metric_classes);
        for (const auto& [ref, list] : file_.metric_classes) {
            for (const uint32_t member : list) {
                refers("metric", ref, "member", member, members, true);
            }
        }
        for (const auto& [ref, of_class] : file_.metric_instances) {
            refers("metric", ref, "class", of_class, classes, true);
        }
    }

    const RawDefinitions& file_;
    Verdict& verdict_;
};

}  // namespace

void check_definitions(const RawDefinitions& definitions, Verdict& verdict) {
    DefinitionRules(definitions, verdict).check();
}

}  // namespace waitscope::check
