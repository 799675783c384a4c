#include "otf2/resolve_details.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "otf2/by_ref.h"
#include "trace/properties.h"

namespace waitscope::otf2 {
namespace {

using namespace trace;

std::string text_of(const Definitions& definitions, StringRef ref) {
    const auto found = definitions.strings.find(ref);
    return found == definitions.strings.end() ? "" : found->second;
}

void resolve_users_of_comms(const RawDefinitions& file, Definitions& out) {
    for (const auto& [ref, window] : by_ref(file.windows)) {
        if (const CommId* comm = out.comm_ids.find(window->value)) {
            out.window_ids[ref] = out.windows.add(*comm);
        }
    }
    for (const auto& [handle, comm_ref] : file.io_handles) {
        if (const CommId* comm = out.comm_ids.find(comm_ref)) {
            out.file_comms[handle] = *comm;
        }
    }
}

// A grid that does not hold exactly the communicator's ranks is not an MPI topology.
void resolve_topologies(const RawDefinitions& file, Definitions& out) {
    const auto dimensions = by_ref(file.dimensions);
    for (const auto& [comm_ref, dimension_refs] : file.topologies) {
        const CommId* comm = out.comm_ids.find(comm_ref);
        std::vector<GridDimension> grid;
        double cells = 1;
        for (const uint32_t ref : dimension_refs) {
            const RawDimension* dimension = pointer_at(dimensions, ref);
            grid.push_back(dimension ? GridDimension{dimension->size, dimension->is_periodic}
                                     : GridDimension{0, false});
            cells *= grid.back().size;
        }
        if (comm != nullptr && !out.comms[*comm].is_self() &&
            cells == out.groups[out.comms[*comm].group].size()) {
            out.comms[*comm].grid = std::move(grid);
        }
    }
}

void add_neighbours(ProcessId process, const std::string& text, Definitions& out) {
    std::istringstream numbers(text);
    uint32_t ref = 0;
    const CommId* id = numbers >> ref ? out.comm_ids.find(CommRef{ref}) : nullptr;
    if (id == nullptr || out.comms[*id].is_self()) {
        return;
    }
    Comm& comm = out.comms[*id];
    const Group& members = out.groups[comm.group];
    const std::optional<uint32_t> own_rank = members.rank_of(process);
    comm.neighbours.resize(members.size());
    for (uint32_t rank = 0; own_rank && numbers >> rank && rank < members.size();) {
        comm.neighbours[*own_rank].push_back(rank);
    }
}

void resolve_location_properties(const RawDefinitions& file, Definitions& out) {
    for (const auto& [ref, name, text] : file.location_texts) {
        const LocationId* location = out.location_ids.find(ref);
        if (location == nullptr) {
            continue;
        }
        const ProcessId process = out.locations[*location].process;
        if (text_of(out, name) == property::exited) {
            out.processes[process].has_exited = true;
        } else if (text_of(out, name) == property::parent) {
            uint32_t rank = UINT32_MAX;
            std::istringstream(std::string(text_of(out, text))) >> rank;
            out.processes[process].parent =
                rank < out.processes.size() ? ProcessId{rank} : none<ProcessId>;
        } else if (text_of(out, name) == property::neighbours) {
            add_neighbours(process, text_of(out, text), out);
        } else if (text_of(out, name) == property::blocked_on) {
            out.locations[*location].blocked_on = text_of(out, text);
        } else if (text_of(out, name) == property::placement) {
            out.placements[*location] = parse_placement(text_of(out, text));
        }
    }
}

using Inlined = std::map<CallingContextRef, std::vector<RegionRef>>;

Inlined inlined_functions(const RawDefinitions& file, const Definitions& out) {
    Inlined inlined;
    for (const auto& [context, name, region] : file.context_regions) {
        if (text_of(out, name) == property::inlined) {
            inlined[context].push_back(region);
        }
    }
    return inlined;
}

// Inlined functions become contexts too, and the ref stands for the innermost.
void add_context(const RawContext& context, ContextId parent, const Inlined& inlined,
                 Definitions& out) {
    const auto add = [&](RegionRef region) {
        parent = out.contexts.add(
            {region, parent, parent == none<ContextId> ? 1 : out.contexts[parent].depth + 1});
    };
    add(context.region);
    if (const auto found = inlined.find(context.self); found != inlined.end()) {
        std::for_each(found->second.begin(), found->second.end(), add);
    }
    out.context_ids.set(context.self, parent);
}

// Parents may be defined after their children. A cycle is cut where it closes.
void resolve_contexts(const RawDefinitions& file, Definitions& out, Problems& problems) {
    auto unresolved = by_ref(file.contexts);
    const Inlined inlined = inlined_functions(file, out);
    const auto source_lines = by_ref(file.source_lines);
    std::vector<const RawContext*> chain;
    while (!unresolved.empty()) {
        for (auto next = unresolved.begin(); next != unresolved.end();) {
            chain.push_back(next->second);
            unresolved.erase(next);
            next = unresolved.find(chain.back()->parent);
        }
        for (; !chain.empty(); chain.pop_back()) {
            const RawContext& context = *chain.back();
            const ContextId* known = out.context_ids.find(context.parent);
            if (known == nullptr && context.parent != none<CallingContextRef>) {
                problems.add(ProblemKind::UndefinedReference,
                             fmt::format("the parent of calling context {}", raw(context.self)));
            }
            add_context(context, known == nullptr ? none<ContextId> : *known, inlined, out);
            if (const RawSourceLine* source = pointer_at(source_lines, context.source)) {
                out.contexts.back().file = source->file;
                out.contexts.back().line = source->line;
            }
        }
    }
}

Counter::Mode mode_of(uint8_t mode) {
    constexpr uint8_t accumulated_since_start = 0x00;
    constexpr uint8_t absolute = 0x01;
    if (mode == accumulated_since_start) {
        return Counter::Mode::Total;
    }
    return (mode & 0x0f) == absolute ? Counter::Mode::Level : Counter::Mode::Increment;
}

// Members of one name are one counter: some writers define it anew for each process.
void resolve_counters(const RawDefinitions& file, Definitions& out) {
    constexpr size_t most_counters = 50'000;
    std::map<uint32_t, CounterId> ids;
    std::map<std::string, CounterId> by_name;
    for (const auto& [ref, source] : by_ref(file.counters)) {
        const std::string name = text_of(out, source->name);
        if (!by_name.contains(name) && out.counters.size() < most_counters) {
            const double scale = std::pow(source->is_decimal ? 10.0 : 2.0,
                                          std::clamp<int64_t>(source->exponent, -64, 64));
            by_name[name] =
                out.counters.add({name, text_of(out, source->unit), mode_of(source->mode), scale});
        }
        if (by_name.contains(name)) {
            ids[ref] = by_name[name];
        }
    }
    for (const auto& [ref, members] : by_ref(file.metric_classes)) {
        for (const uint32_t member : members->value) {
            out.metric_counters[ref].push_back(ids.contains(member) ? ids[member]
                                                                    : none<CounterId>);
        }
    }
    for (const auto& [ref, of_class] : file.metric_instances) {
        const auto counters = out.metric_counters.find(of_class);
        if (counters != out.metric_counters.end()) {
            out.metric_counters.try_emplace(ref, std::vector(counters->second));
        }
    }
}

}  // namespace

void resolve_details(const RawDefinitions& file, Definitions& out, Problems& problems) {
    resolve_users_of_comms(file, out);
    resolve_topologies(file, out);
    resolve_location_properties(file, out);
    resolve_contexts(file, out, problems);
    resolve_counters(file, out);
    for (const auto& [ref, name] : file.attributes) {
        out.attributes.try_emplace(text_of(out, name), ref);
    }
    for (const auto& [ref, name] : file.parameters) {
        out.parameters.try_emplace(text_of(out, name), ref);
    }
}

}  // namespace waitscope::otf2
