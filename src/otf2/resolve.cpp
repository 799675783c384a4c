#include "otf2/resolve.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "otf2/amd_shapes.h"
#include "otf2/by_ref.h"
#include "otf2/resolve_details.h"

namespace waitscope::otf2 {
namespace {

using namespace trace;

LocationKind kind_of(LocationType type) {
    switch (type) {
    case LocationType::AcceleratorStream:
        return LocationKind::Stream;
    case LocationType::Metric:
        return LocationKind::Metric;
    default:
        return LocationKind::Thread;
    }
}

class Resolver {
public:
    Resolver(const RawDefinitions& file, Problems& problems) : file_(file), problems_(problems) {}

    Definitions resolve() {
        resolve_clock();
        out_.properties = file_.properties;
        out_.strings = file_.strings;
        resolve_regions();
        index_groups();
        resolve_processes();
        resolve_comms();
        resolve_worlds();
        resolve_details(file_, out_, problems_);
        return std::move(out_);
    }

private:
    void undefined(std::string_view what, uint64_t ref) {
        problems_.add(ProblemKind::UndefinedReference, fmt::format("{} {}", what, ref));
    }

    std::string text(StringRef ref) {
        const auto found = file_.strings.find(ref);
        if (found != file_.strings.end()) {
            return found->second;
        }
        if (ref == none<StringRef>) {
            return "";
        }
        undefined("string", raw(ref));
        return fmt::format("(undefined string {})", raw(ref));
    }

    void resolve_clock() {
        out_.global_offset = file_.global_offset;
        out_.ticks_per_second = file_.ticks_per_second;
        if (out_.ticks_per_second == 0) {
            out_.ticks_per_second = 1'000'000'000;
            problems_.add(ProblemKind::UndefinedReference,
                          "the clock's resolution; times assume nanoseconds");
        }
    }

    void resolve_regions() {
        std::map<std::tuple<std::string, std::string, uint32_t, RegionRole>, RegionId> merged;
        for (const auto& [ref, source] : by_ref(file_.regions)) {
            Region region{text(source->name), text(source->file), source->line, source->role,
                          source->paradigm};
            const auto [entry, is_new] = merged.try_emplace(
                {region.name, region.file, region.line, region.role}, out_.regions.next_id());
            if (is_new) {
                out_.regions.add(std::move(region));
            }
            out_.region_ids[ref] = entry->second;
        }
    }

    // Groups of different types may share a ref, and a paradigm may have an empty list of
    // locations beside its real one.
    void index_groups() {
        for (const RawGroup& group : file_.groups) {
            if (group.type == GroupType::CommLocations) {
                const RawGroup*& list = location_lists_[group.paradigm];
                if (list == nullptr || list->members.size() < group.members.size()) {
                    list = &group;
                }
                comm_groups_.try_emplace(group.self, &group);
            } else if (group.type == GroupType::CommGroup || group.type == GroupType::CommSelf) {
                comm_groups_[group.self] = &group;
            }
        }
    }

    // A device's streams belong to the process that drives them.
    LocationGroupRef owner_of(const RawLocation& location) const {
        const RawLocationGroup* group = pointer_at(location_groups_, location.group);
        if (group == nullptr || group->type != LocationGroupType::Accelerator) {
            return location.group;
        }
        return location_groups_.contains(group->creator) ? group->creator : process_beside(*group);
    }

    // For a context without a creator: the process of its host, if there is just one.
    LocationGroupRef process_beside(const RawLocationGroup& context) const {
        const RawNode* parent = pointer_at(nodes_, context.parent);
        const NodeRef host = is_device(context.parent) && parent ? parent->parent : context.parent;
        std::vector<LocationGroupRef> processes;
        for (const auto& [ref, group] : location_groups_) {
            if (group->type == LocationGroupType::Process && group->parent == host) {
                processes.push_back(ref);
            }
        }
        return processes.size() == 1 ? processes.front() : context.self;
    }

    bool is_device(NodeRef node) const {
        return domains_.contains({node, Domain::AcceleratorDevice});
    }

    // Where the system tree has no devices, a stream's group or name may tell: "CUDA[0:7]".
    DeviceId device_of(const RawLocation& stream, const std::string& host) {
        const RawLocationGroup* group = pointer_at(location_groups_, stream.group);
        const RawNode* node = group == nullptr ? nullptr : pointer_at(nodes_, group->parent);
        const std::string name = text(stream.name);
        const size_t bracket = name.find('[');
        const size_t colon = name.find(':', bracket);
        Device device{"device", std::to_string(out_.processes.size())};
        if (node != nullptr && is_device(node->self)) {
            device = {text(node->class_name), text(node->name)};
        } else if (colon != std::string::npos) {
            device = {name.substr(0, name.find_first_of(" [")) + " device",
                      name.substr(bracket + 1, colon - bracket - 1)};
        } else if (group != nullptr && group->type == LocationGroupType::Accelerator) {
            device.name = text(group->name);
        }
        const auto [entry, is_new] =
            device_ids_.try_emplace({host, device.kind, device.name}, out_.devices.next_id());
        if (is_new) {
            out_.devices.add(std::move(device));
        }
        return entry->second;
    }

    void resolve_processes() {
        std::map<LocationGroupRef, std::vector<const RawLocation*>> members;
        for (const auto& [ref, location] : locations_) {
            members[owner_of(*location)].push_back(location);
        }
        const RawGroup* mpi_ranks = pointer_at(location_lists_, Paradigm::Mpi);
        for (size_t rank = 0; mpi_ranks != nullptr && rank < mpi_ranks->members.size(); ++rank) {
            const RawLocation* first =
                pointer_at(locations_, LocationRef{mpi_ranks->members[rank]});
            if (first == nullptr) {
                // Reading reports it as missing, or finds its events after all.
                const RawLocation stand_in{LocationRef{mpi_ranks->members[rank]}, none<StringRef>,
                                           LocationType::CpuThread, 0, none<LocationGroupRef>};
                undefined("location", raw(stand_in.self));
                add_process(stand_in.group, {&stand_in});
            } else if (auto entry = members.extract(owner_of(*first))) {
                add_process(entry.key(), std::move(entry.mapped()));
            }
        }
        mpi_processes_ = out_.processes.ids();
        for (auto& [group, locations] : members) {
            add_process(group, std::move(locations));
        }
    }

    void add_process(LocationGroupRef ref, std::vector<const RawLocation*> locations) {
        std::stable_sort(locations.begin(), locations.end(), [](const auto* a, const auto* b) {
            return kind_of(a->type) < kind_of(b->type);
        });
        const RawLocationGroup* group = pointer_at(location_groups_, ref);
        if (group == nullptr && ref != none<LocationGroupRef>) {
            undefined("location group", raw(ref));
        }
        const std::string host = group == nullptr ? "" : host_of(group->parent);
        const LocationId first = out_.locations.next_id();
        uint32_t thread = 0;
        for (const RawLocation* location : locations) {
            const LocationKind kind = kind_of(location->type);
            out_.location_ids[location->self] = out_.locations.add(
                {location->self, text(location->name), kind, out_.processes.next_id(), thread++,
                 kind == LocationKind::Stream ? device_of(*location, host) : none<DeviceId>});
        }
        out_.processes.add({host, {first, out_.locations.next_id()}, std::nullopt});
    }

    // The nearest shared-memory node at or above `start`, or else `start` itself.
    std::string host_of(NodeRef start) {
        constexpr int deepest_tree = 64;  // Also ends a cycle.
        const RawNode* first = pointer_at(nodes_, start);
        const RawNode* node = first;
        const auto name_of = [&](const RawNode& host) {
            return text(is_from_amd_ && host.parent == none<NodeRef> ? host.class_name : host.name);
        };
        for (int level = 0; node != nullptr && level < deepest_tree; ++level) {
            if (domains_.contains({node->self, Domain::SharedMemory})) {
                return name_of(*node);
            }
            node = pointer_at(nodes_, node->parent);
        }
        return first == nullptr ? "" : name_of(*first);
    }

    GroupId resolve_group(const RawGroup& group) {
        const auto [entry, is_new] = group_ids_.try_emplace(&group, out_.groups.next_id());
        if (!is_new) {
            return entry->second;
        }
        const RawGroup* list = pointer_at(location_lists_, group.paradigm);
        std::vector<LocationId> locations;
        std::vector<ProcessId> processes;
        for (uint64_t member : group.members) {
            if (group.type == GroupType::CommGroup) {
                const bool listed = list != nullptr && member < list->members.size();
                member = listed ? list->members[member] : raw(none<LocationRef>);
            }
            const LocationId* location = out_.location_ids.find(LocationRef{member});
            locations.push_back(location == nullptr ? none<LocationId> : *location);
            processes.push_back(location == nullptr ? none<ProcessId>
                                                    : out_.locations[*location].process);
        }
        return out_.groups.add(Group(std::move(locations), std::move(processes)));
    }

    void resolve_comms() {
        for (const auto& [ref, group] : comm_groups_) {
            out_.group_ids[ref] = resolve_group(*group);
        }
        for (const auto& [ref, source] : by_ref(file_.comms)) {
            const RawGroup* group = pointer_at(comm_groups_, source->group);
            const RawGroup* second = pointer_at(comm_groups_, source->second_group);
            if (group == nullptr || (second == nullptr && source->second_group != none<GroupRef>)) {
                undefined("the group of communicator", raw(ref));
                continue;
            }
            Comm comm{text(source->name), group->paradigm};
            if (group->type != GroupType::CommSelf) {
                const RawGroup* list = pointer_at(location_lists_, group->paradigm);
                const bool global = group->global_ranks && list != nullptr;
                comm.rank_space = resolve_group(global ? *list : *group);
                comm.group = group->members.empty() ? comm.rank_space : resolve_group(*group);
                comm.second_group = second == nullptr ? none<GroupId> : resolve_group(*second);
            }
            out_.comm_ids.set(ref, out_.comms.add(std::move(comm)));
        }
    }

    // Ranks that no communicator named MPI_COMM_WORLD claims form one more world.
    void resolve_worlds() {
        for (const Comm& comm : out_.comms) {
            if (comm.name == "MPI_COMM_WORLD" && !comm.is_self()) {
                const Group& group = out_.groups[comm.group];
                add_world(group.size(), [&](uint32_t rank) { return group.process(rank); });
            }
        }
        add_world(mpi_processes_.size(), [&](uint32_t rank) { return mpi_processes_[rank]; });
    }

    template <class ProcessAt>
    void add_world(size_t candidates, ProcessAt&& process_at) {
        uint32_t size = 0;
        for (uint32_t rank = 0; rank < candidates; ++rank) {
            const ProcessId process = process_at(rank);
            if (process != none<ProcessId> && !out_.processes[process].world) {
                out_.processes[process].world = static_cast<uint32_t>(out_.world_sizes.size());
                ++size;
            }
        }
        if (size > 0) {
            out_.world_sizes.push_back(size);
        }
    }

    const RawDefinitions& file_;
    Problems& problems_;
    Definitions out_;

    const std::map<NodeRef, const RawNode*> nodes_ = by_ref(file_.nodes);
    const std::set<std::pair<NodeRef, Domain>> domains_{file_.domains.begin(), file_.domains.end()};
    const std::map<LocationGroupRef, const RawLocationGroup*> location_groups_ =
        by_ref(file_.location_groups);
    const std::map<LocationRef, const RawLocation*> locations_ = by_ref(file_.locations);
    std::map<Paradigm, const RawGroup*> location_lists_;
    std::map<GroupRef, const RawGroup*> comm_groups_;
    std::map<const RawGroup*, GroupId> group_ids_;
    std::map<std::tuple<std::string, std::string, std::string>, DeviceId> device_ids_;
    const bool is_from_amd_ = is_from_amd_tools(file_);
    IdRange<ProcessId> mpi_processes_;
};

}  // namespace

Definitions resolve(const RawDefinitions& file, Problems& problems) {
    return Resolver(file, problems).resolve();
}

}  // namespace waitscope::otf2
