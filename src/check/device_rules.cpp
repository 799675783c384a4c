// The rules for accelerators in the system tree, which came with OTF2 3.

#include <fmt/core.h>

#include <map>
#include <set>

#include "check/rules.h"
#include "otf2/amd_shapes.h"
#include "otf2/by_ref.h"

namespace waitscope::check {
namespace {

using namespace otf2;

bool is_number(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// "CUDA[0" of Score-P's "CUDA[0:7]", or nothing.
std::string_view device_in(std::string_view stream) {
    const bool has_device = stream.starts_with("CUDA[") || stream.starts_with("HIP[");
    return stream.substr(0, has_device ? stream.find(':') : 0);
}

class DeviceRules {
public:
    DeviceRules(const RawDefinitions& file, Verdict& verdict) : file_(file), verdict_(verdict) {}

    void check() {
        std::map<LocationGroupRef, std::vector<const RawLocation*>> members;
        for (const RawLocation& location : file_.locations) {
            members[location.group].push_back(&location);
        }
        for (const auto& [ref, group] : groups_) {
            if (group->type == LocationGroupType::Process) {
                check_process(*group, members[ref]);
            } else if (group->type == LocationGroupType::Accelerator) {
                check_streams(*group, members[ref]);
                check_context(*group);
            }
        }
        for (const auto& [ref, node] : nodes_) {
            if (is_device(ref)) {
                check_device(*node);
            }
        }
    }

private:
    using Members = std::vector<const RawLocation*>;

    std::string_view text(trace::StringRef ref) const {
        const auto found = file_.strings.find(ref);
        return found == file_.strings.end() ? std::string_view() : found->second;
    }

    bool is_device(NodeRef node) const {
        return domains_.contains({node, Domain::AcceleratorDevice});
    }

    void breach(std::string_view rule, const std::string& place,
                Severity severity = Severity::Violation) {
        verdict_.add(severity, rule, [&] {
            return is_from_amd_ ? place + ", as AMD's tools write it; analyze reads it all the same"
                                : place;
        });
    }

    void breach(std::string_view rule, const RawLocationGroup& group, std::string_view what) {
        breach(rule,
               fmt::format("location group {} ({}) {}", raw(group.self), text(group.name), what));
    }

    static bool holds(const Members& members, LocationType type) {
        return std::any_of(members.begin(), members.end(),
                           [&](const RawLocation* each) { return each->type == type; });
    }

    bool is_process(LocationGroupRef ref) const {
        const RawLocationGroup* group = pointer_at(groups_, ref);
        return group != nullptr && group->type == LocationGroupType::Process;
    }

    void check_process(const RawLocationGroup& group, const Members& members) {
        constexpr const char* rule = "a PROCESS group must hold a CPU thread, and no stream";
        if (!holds(members, LocationType::CpuThread)) {
            breach(rule, group, "has no thread");
        }
        if (holds(members, LocationType::AcceleratorStream)) {
            breach(rule, group, "has a stream");
        }
        if (group.creator != none<LocationGroupRef> &&
            (!is_process(group.creator) || group.creator == group.self)) {
            breach("a PROCESS group's creator must be another PROCESS group, or undefined", group,
                   fmt::format("has the creator {}", raw(group.creator)));
        }
    }

    void check_streams(const RawLocationGroup& group, const Members& members) {
        constexpr const char* rule = "an ACCELERATOR group must hold a stream, and no CPU thread";
        if (!holds(members, LocationType::AcceleratorStream)) {
            breach(rule, group, "has no stream; an unused device gets no group");
        }
        if (holds(members, LocationType::CpuThread)) {
            breach(rule, group, "has a thread");
        }
        std::set<std::string_view> devices;
        for (const RawLocation* stream : members) {
            devices.insert(device_in(text(stream->name)));
        }
        devices.erase("");
        if (devices.size() > 1) {
            breach("the streams of one group must be on one device", group,
                   fmt::format("has streams of {} devices", devices.size()));
        }
    }

    NodeRef host_of(NodeRef ref) const {
        constexpr int deepest_tree = 64;  // Also ends a cycle.
        for (int level = 0; level < deepest_tree && nodes_.contains(ref); ++level) {
            if (domains_.contains({ref, Domain::SharedMemory})) {
                return ref;
            }
            ref = nodes_.at(ref)->parent;
        }
        return none<NodeRef>;
    }

    void check_context(const RawLocationGroup& group) {
        if (!is_process(group.creator)) {
            breach("an ACCELERATOR group's creator must be a PROCESS group", group,
                   group.creator == none<LocationGroupRef>
                       ? "has no creator"
                       : fmt::format("has the creator {}", raw(group.creator)));
        }
        if (!is_device(group.parent)) {
            breach("an ACCELERATOR group's parent must have the domain ACCELERATOR_DEVICE", group,
                   "is under a node without it");
        }
    }

    void check_device(const RawNode& node) {
        const std::string_view kind = text(node.class_name);
        const std::string_view name = text(node.name);
        const std::string place =
            fmt::format("system tree node {} has the class \"{}\" and the name \"{}\"",
                        raw(node.self), kind, name);
        constexpr const char* rule =
            "a device's class must be its kind, and its name just its index among those";
        if (kind.empty() || name.empty() || is_number(kind) ||
            name.find(kind) != std::string_view::npos) {
            breach(rule, place);
        } else if (!is_number(name)) {
            breach(rule, place, is_from_amd_ ? Severity::Warning : Severity::Violation);
        }
        const NodeRef host = host_of(node.parent);
        if (!nodes_.contains(node.parent) ||
            (host == none<NodeRef> && domains_.contains({node.parent, Domain::Machine}))) {
            breach("a device must be under its host", place + ", and no host above it");
        } else if (!seen_.emplace(node.parent, kind, name).second) {
            breach("a device must have one node, whoever uses it", place + ", as another has");
        }
    }

    const RawDefinitions& file_;
    Verdict& verdict_;
    const bool is_from_amd_ = is_from_amd_tools(file_);
    const std::map<NodeRef, const RawNode*> nodes_ = by_ref(file_.nodes);
    const std::map<LocationGroupRef, const RawLocationGroup*> groups_ =
        by_ref(file_.location_groups);
    const std::set<std::pair<NodeRef, Domain>> domains_{file_.domains.begin(), file_.domains.end()};
    std::set<std::tuple<NodeRef, std::string_view, std::string_view>> seen_;
};

}  // namespace

void check_devices(const RawDefinitions& definitions, Verdict& verdict) {
    if (definitions.major_version >= 3) {
        DeviceRules(definitions, verdict).check();
    }
}

}  // namespace waitscope::check
