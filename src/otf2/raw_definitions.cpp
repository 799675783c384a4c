#include "otf2/raw_definitions.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>

#include "base/error.h"
#include "base/id.h"
#include "base/text.h"
#include "codec/definition_records.h"
#include "otf2/chunk_file.h"
#include "otf2/library.h"

namespace waitscope::otf2 {
namespace {

using namespace trace;

template <class T>
using Malloced = std::unique_ptr<T, decltype(&std::free)>;

constexpr uint64_t most_locations = uint64_t{1} << 24;
constexpr uint64_t most_definitions = uint64_t{1} << 27;

void check_limit(const Path& path, const char* what, uint64_t count, uint64_t limit) {
    if (count > limit) {
        throw Error(fmt::format("{} has more than {} {}, which is waitscope's limit", path.string(),
                                with_separators(limit), what));
    }
}

// libotf2 trusts a definition file: it reads past a cut, and allocates what a group's count says.
void check_framing(const Path& path, size_t chunk_size) {
    constexpr uint8_t group_id = 18;
    constexpr uint8_t location_id = 14;
    uint64_t records = 0;
    uint64_t locations = 0;
    const auto check_record = [&](uint8_t id, auto& in, const uint8_t* end) {
        check_limit(path, "definitions", ++records, most_definitions);
        check_limit(path, "locations", locations += id == location_id ? 1 : 0, most_locations);
        if (id == group_id) {
            in.template compressed<uint32_t>();
            in.template compressed<uint32_t>();
            in.byte();
            const auto members = in.template compressed<uint32_t>();
            in.malformed |= members > end - in.position;
        }
    };
    const File file(path, O_RDONLY);
    if (file.size() == 0) {
        throw Error(fmt::format("{} is empty: the trace has no definitions", path.string()));
    }
    ChunkBuffer buffer;
    const FileEnd end = read_chunks(file, chunk_size, buffer, [&](std::span<const uint8_t> chunk) {
        return codec::for_each_definition(chunk, check_record);
    });
    if (end.state != codec::ChunkEnd::EndOfFile) {
        throw Error(fmt::format("{} is {}, and a trace cannot be read without its definitions",
                                path.string(),
                                end.state == codec::ChunkEnd::Truncated ? "truncated" : "corrupt"));
    }
}

std::map<std::string, std::string> read_properties(OTF2_Reader* reader) {
    uint32_t count = 0;
    char** names = nullptr;
    if (OTF2_Reader_GetPropertyNames(reader, &count, &names) != OTF2_SUCCESS) {
        return {};
    }
    const Malloced<char*> owned_names(names, std::free);
    std::map<std::string, std::string> properties;
    for (const char* name : std::span(names, count)) {
        char* value = nullptr;
        if (OTF2_Reader_GetProperty(reader, name, &value) == OTF2_SUCCESS) {
            properties[name] = Malloced<char>(value, std::free).get();
        }
    }
    return properties;
}

// Adapts `void store(RawDefinitions&, fields...)` to a callback that lets no exception into C.
template <class Store, class... Fields>
OTF2_CallbackCode callback(void* data, Fields... fields) {
    try {
        Store{}(*static_cast<RawDefinitions*>(data), fields...);
        return OTF2_CALLBACK_SUCCESS;
    } catch (const std::exception&) {
        return OTF2_CALLBACK_ERROR;
    }
}

using Callbacks = OTF2_GlobalDefReaderCallbacks;

template <class Store, class... Fields>
void on(Callbacks* callbacks,
        OTF2_ErrorCode (*set)(Callbacks*, OTF2_CallbackCode (*)(void*, Fields...)),
        Store /*store*/) {
    set(callbacks, callback<Store, Fields...>);
}

void subscribe_to_system_tree(Callbacks* callbacks) {
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback,
       [](RawDefinitions& out, auto self, auto name, auto class_name, auto parent) {
           out.nodes.push_back(
               {NodeRef{self}, StringRef{name}, StringRef{class_name}, NodeRef{parent}});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeDomainCallback,
       [](RawDefinitions& out, auto node, auto domain) {
           out.domains.emplace_back(NodeRef{node}, Domain{domain});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback,
       [](RawDefinitions& out, auto self, auto name, auto type, auto parent, auto creator) {
           out.location_groups.push_back({LocationGroupRef{self}, StringRef{name},
                                          LocationGroupType{type}, NodeRef{parent},
                                          LocationGroupRef{creator}});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetLocationCallback,
       [](RawDefinitions& out, auto self, auto name, auto type, auto events, auto group) {
           out.locations.push_back({LocationRef{self}, StringRef{name}, LocationType{type}, events,
                                    LocationGroupRef{group}});
       });
}

void subscribe_to_program(Callbacks* callbacks) {
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback,
       [](RawDefinitions& out, auto resolution, auto offset, auto /*length*/, auto /*date*/) {
           out.ticks_per_second = resolution;
           out.global_offset = offset;
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetStringCallback,
       [](RawDefinitions& out, auto self, const char* text) {
           if (!out.strings.try_emplace(StringRef{self}, text).second) {
               out.repeated_strings.push_back(StringRef{self});
           }
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetRegionCallback,
       [](RawDefinitions& out, auto self, auto name, auto /*canonical_name*/, auto /*description*/,
          auto role, auto paradigm, auto /*flags*/, auto file, auto line, auto /*end_line*/) {
           out.regions.push_back({RegionRef{self}, StringRef{name}, RegionRole{role},
                                  Paradigm{paradigm}, StringRef{file}, line});
       });
}

void subscribe_to_communicators(Callbacks* callbacks) {
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetGroupCallback,
       [](RawDefinitions& out, auto self, auto /*name*/, auto type, auto paradigm, auto flags,
          auto count, const uint64_t* members) {
           const bool global_ranks = (flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0;
           out.groups.push_back({GroupRef{self}, GroupType{type}, Paradigm{paradigm}, global_ranks,
                                 std::vector(members, members + count)});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetCommCallback,
       [](RawDefinitions& out, auto self, auto name, auto group, auto parent, auto /*flags*/) {
           out.comms.push_back(
               {CommRef{self}, StringRef{name}, GroupRef{group}, none<GroupRef>, CommRef{parent}});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetInterCommCallback,
       [](RawDefinitions& out, auto self, auto name, auto first, auto second, auto parent,
          auto /*flags*/) {
           out.comms.push_back({CommRef{self}, StringRef{name}, GroupRef{first}, GroupRef{second},
                                CommRef{parent}});
       });
}

void subscribe_to_users_of_communicators(Callbacks* callbacks) {
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback,
       [](RawDefinitions& out, auto self, auto /*name*/, auto comm, auto /*flags*/) {
           out.windows.push_back({WindowRef{self}, CommRef{comm}});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback,
       [](RawDefinitions& out, auto self, auto /*name*/, auto /*file*/, auto /*paradigm*/,
          auto /*flags*/, auto comm, auto /*parent*/) {
           out.io_handles.push_back({IoHandleRef{self}, CommRef{comm}});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetCartDimensionCallback,
       [](RawDefinitions& out, auto self, auto /*name*/, auto size, auto periodicity) {
           out.dimensions.push_back({self, size, periodicity == OTF2_CART_PERIODIC_TRUE});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetCartTopologyCallback,
       [](RawDefinitions& out, auto /*self*/, auto /*name*/, auto comm, auto count,
          const uint32_t* dimensions) {
           out.topologies.push_back({CommRef{comm}, std::vector(dimensions, dimensions + count)});
       });
}

void subscribe_to_annotations(Callbacks* callbacks) {
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback,
       [](RawDefinitions& out, auto self, auto region, auto source, auto parent) {
           out.contexts.push_back(
               {CallingContextRef{self}, RegionRef{region}, CallingContextRef{parent}, source});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetSourceCodeLocationCallback,
       [](RawDefinitions& out, auto self, auto file, auto line) {
           out.source_lines.push_back({self, StringRef{file}, line});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetCallingContextPropertyCallback,
       [](RawDefinitions& out, auto context, auto name, auto type, auto value) {
           if (type == OTF2_TYPE_REGION) {
               out.context_regions.push_back(
                   {CallingContextRef{context}, StringRef{name}, RegionRef{value.regionRef}});
           }
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetLocationPropertyCallback,
       [](RawDefinitions& out, auto location, auto name, auto type, auto value) {
           if (type == OTF2_TYPE_STRING) {
               out.location_texts.push_back(
                   {LocationRef{location}, StringRef{name}, StringRef{value.stringRef}});
           }
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetAttributeCallback,
       [](RawDefinitions& out, auto self, auto name, auto /*description*/, auto /*type*/) {
           out.attributes.push_back({AttributeRef{self}, StringRef{name}});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetParameterCallback,
       [](RawDefinitions& out, auto self, auto name, auto /*type*/) {
           out.parameters.push_back({ParameterRef{self}, StringRef{name}});
       });
}

void subscribe_to_counters(Callbacks* callbacks) {
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback,
       [](RawDefinitions& out, auto self, auto name, auto /*description*/, auto /*type*/, auto mode,
          auto /*value_type*/, auto base, auto exponent, auto unit) {
           out.counters.push_back(
               {self, StringRef{name}, mode, base == OTF2_BASE_DECIMAL, exponent, StringRef{unit}});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback,
       [](RawDefinitions& out, auto self, auto count, const uint32_t* members, auto /*occurrence*/,
          auto /*kind*/) {
           out.metric_classes.push_back({MetricRef{self}, std::vector(members, members + count)});
       });
    on(callbacks, OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback,
       [](RawDefinitions& out, auto self, auto of_class, auto /*recorder*/, auto /*scope_type*/,
          auto /*scope*/) {
           out.metric_instances.push_back({MetricRef{self}, MetricRef{of_class}});
       });
}

void read_records(OTF2_Reader* reader, const Path& path, RawDefinitions& definitions) {
    OTF2_GlobalDefReader* records = OTF2_Reader_GetGlobalDefReader(reader);
    check(records == nullptr ? OTF2_ERROR_INVALID_DATA : OTF2_SUCCESS, "read", path);
    const std::unique_ptr<Callbacks, decltype(&OTF2_GlobalDefReaderCallbacks_Delete)> callbacks(
        OTF2_GlobalDefReaderCallbacks_New(), OTF2_GlobalDefReaderCallbacks_Delete);
    subscribe_to_system_tree(callbacks.get());
    subscribe_to_program(callbacks.get());
    subscribe_to_communicators(callbacks.get());
    subscribe_to_users_of_communicators(callbacks.get());
    subscribe_to_annotations(callbacks.get());
    subscribe_to_counters(callbacks.get());
    check(OTF2_Reader_RegisterGlobalDefCallbacks(reader, records, callbacks.get(), &definitions),
          "read", path);
    uint64_t count = 0;
    check(OTF2_Reader_ReadAllGlobalDefinitions(reader, records, &count), "read", path);
}

}  // namespace

RawDefinitions read_raw_definitions(const ArchivePaths& paths) {
    check_anchor(paths.anchor);
    silence_library();
    const std::unique_ptr<OTF2_Reader, decltype(&OTF2_Reader_Close)> reader(
        OTF2_Reader_Open(paths.anchor.c_str()), OTF2_Reader_Close);
    if (!reader) {
        throw Error(fmt::format("{} is corrupt, or of a format newer than OTF2 {} reads",
                                paths.anchor.string(), OTF2_VERSION));
    }
    RawDefinitions definitions;
    check(OTF2_Reader_SetSerialCollectiveCallbacks(reader.get()), "read", paths.anchor);
    check(OTF2_Reader_GetChunkSize(reader.get(), &definitions.event_chunk_size,
                                   &definitions.definition_chunk_size),
          "read", paths.anchor);
    uint8_t lesser_version = 0;
    check(OTF2_Reader_GetVersion(reader.get(), &definitions.major_version, &lesser_version,
                                 &lesser_version),
          "read", paths.anchor);
    definitions.properties = read_properties(reader.get());
    check_framing(paths.global_definitions(), definitions.definition_chunk_size);
    read_records(reader.get(), paths.global_definitions(), definitions);
    return definitions;
}

}  // namespace waitscope::otf2
