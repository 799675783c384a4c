#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "otf2/anchor.h"
#include "trace/enums.h"
#include "trace/refs.h"

// An archive's global definitions as the file has them: in its order, with its refs, unchecked.
namespace waitscope::otf2 {

enum class NodeRef : uint32_t {};
enum class LocationGroupRef : uint32_t {};

enum class Domain : uint8_t { Machine = 0, SharedMemory = 1, AcceleratorDevice = 7 };
enum class LocationGroupType : uint8_t { Unknown, Process, Accelerator };
enum class LocationType : uint8_t { Unknown, CpuThread, AcceleratorStream, Metric };
enum class GroupType : uint8_t { CommLocations = 4, CommGroup = 5, CommSelf = 6 };

struct RawNode {
    NodeRef self;
    trace::StringRef name;
    trace::StringRef class_name;
    NodeRef parent;
};

struct RawLocationGroup {
    LocationGroupRef self;
    trace::StringRef name;
    LocationGroupType type;
    NodeRef parent;
    LocationGroupRef creator;
};

struct RawLocation {
    trace::LocationRef self;
    trace::StringRef name;
    LocationType type;
    uint64_t declared_events;
    LocationGroupRef group;
};

struct RawRegion {
    trace::RegionRef self;
    trace::StringRef name;
    trace::RegionRole role;
    trace::Paradigm paradigm;
    trace::StringRef file;
    uint32_t line;
};

struct RawGroup {
    trace::GroupRef self;
    GroupType type;
    trace::Paradigm paradigm;
    bool global_ranks;  // Events give ranks in the paradigm's list of all locations.
    std::vector<uint64_t> members;
};

struct RawComm {
    trace::CommRef self;
    trace::StringRef name;
    trace::GroupRef group;
    trace::GroupRef second_group;  // Only inter-communicators have one.
    trace::CommRef parent;
};

// A definition that gives a ref a name or a target, and no more that we use.
template <class Ref, class Value>
struct RawPair {
    Ref self;
    Value value;
};

struct RawContext {
    trace::CallingContextRef self;
    trace::RegionRef region;
    trace::CallingContextRef parent;
    uint32_t source;
};

struct RawSourceLine {
    uint32_t self;
    trace::StringRef file;
    uint32_t line;
};

// A property of a calling context whose value is a region.
struct RawContextRegion {
    trace::CallingContextRef context;
    trace::StringRef name;
    trace::RegionRef region;
};

struct RawLocationText {
    trace::LocationRef location;
    trace::StringRef name;
    trace::StringRef text;
};

struct RawCounter {
    uint32_t self;
    trace::StringRef name;
    uint8_t mode;
    bool is_decimal;
    int64_t exponent;
    trace::StringRef unit;
};

struct RawDimension {
    uint32_t self;
    uint32_t size;
    bool is_periodic;
};

struct RawDefinitions {
    uint8_t major_version = 0;  // Of OTF2.
    uint64_t event_chunk_size = 0;
    uint64_t definition_chunk_size = 0;
    std::map<std::string, std::string> properties;

    uint64_t ticks_per_second = 0;
    uint64_t global_offset = 0;
    std::unordered_map<trace::StringRef, std::string> strings;
    std::vector<trace::StringRef> repeated_strings;
    std::vector<RawNode> nodes;
    std::vector<std::pair<NodeRef, Domain>> domains;
    std::vector<RawLocationGroup> location_groups;
    std::vector<RawLocation> locations;
    std::vector<RawLocationText> location_texts;
    std::vector<RawRegion> regions;
    std::vector<RawGroup> groups;
    std::vector<RawComm> comms;
    std::vector<RawPair<trace::WindowRef, trace::CommRef>> windows;
    std::vector<RawPair<trace::IoHandleRef, trace::CommRef>> io_handles;
    std::vector<RawDimension> dimensions;
    std::vector<RawPair<trace::CommRef, std::vector<uint32_t>>> topologies;
    std::vector<RawContext> contexts;
    std::vector<RawSourceLine> source_lines;
    std::vector<RawContextRegion> context_regions;
    std::vector<RawCounter> counters;
    std::vector<RawPair<trace::MetricRef, std::vector<uint32_t>>> metric_classes;
    std::vector<RawPair<trace::MetricRef, trace::MetricRef>> metric_instances;
    std::vector<RawPair<trace::AttributeRef, trace::StringRef>> attributes;
    std::vector<RawPair<trace::ParameterRef, trace::StringRef>> parameters;
};

RawDefinitions read_raw_definitions(const ArchivePaths& paths);

}  // namespace waitscope::otf2
