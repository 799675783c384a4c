#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/flat_map.h"
#include "base/id.h"
#include "base/ref_map.h"
#include "trace/enums.h"
#include "trace/events.h"
#include "trace/placement.h"
#include "trace/refs.h"

// A trace's definitions, resolved: ids are dense and valid, whatever the file's refs were.
namespace waitscope::trace {

using Ticks = int64_t;

enum class RegionId : uint32_t {};
enum class LocationId : uint32_t {};
enum class ProcessId : uint32_t {};  // Equal to the rank that users see.
enum class GroupId : uint32_t {};
enum class CommId : uint32_t {};
enum class WindowId : uint32_t {};
enum class ContextId : uint32_t {};
enum class CounterId : uint32_t {};
enum class DeviceId : uint32_t {};

struct Region {
    std::string name;
    std::string file{};
    uint32_t line = 0;
    RegionRole role = RegionRole::Function;
    Paradigm paradigm = Paradigm::User;
};

// Whether a kernel is one of NCCL's or RCCL's, by its plain or its mangled name.
bool is_collective_kernel(std::string_view name);
// Whether such a kernel's name tells that it ends on all ranks at one moment. A sender or a root
// may be done long before the others, and RCCL has one name for all its operations.
bool is_known_to_end_together(std::string_view collective_kernel);
// AMD's runtime copies and fills with kernels of its own.
bool is_copying_kernel(std::string_view name);

enum class LocationKind : uint8_t { Thread, Stream, Metric };

struct Location {
    LocationRef ref{};
    std::string name;
    LocationKind kind = LocationKind::Thread;
    ProcessId process{};
    uint32_t thread = 0;               // Counts the process's threads, then its streams.
    DeviceId device = none<DeviceId>;  // Of a stream.
    std::string blocked_on{};          // The file that it was blocked on when its events ended.
};

struct Device {
    std::string kind;  // "AMD GPU"
    std::string name;  // "0"

    std::string title() const { return kind + " " + name; }
};

inline constexpr const char* unknown_host = "(unknown)";

struct Process {
    std::string host;
    IdRange<LocationId> locations;
    // Which MPI_COMM_WORLD it belongs to, of those in the trace; none without MPI.
    std::optional<uint32_t> world;
    bool has_exited = false;             // The trace says that it has ended by calling exit.
    ProcessId parent = none<ProcessId>;  // Of a worker.
};

// The members of a communicator or a team, by rank.
class Group {
public:
    Group(std::vector<LocationId> locations, std::vector<ProcessId> processes);

    uint32_t size() const { return static_cast<uint32_t>(processes_.size()); }
    // These two give `none` for a rank that the trace does not define.
    ProcessId process(uint32_t rank) const {
        return rank < size() ? processes_[rank] : none<ProcessId>;
    }
    LocationId location(uint32_t rank) const {
        return rank < size() ? locations_[rank] : none<LocationId>;
    }
    std::optional<uint32_t> rank_of(ProcessId process) const;
    bool contains(ProcessId process) const { return rank_of(process).has_value(); }
    bool contains(LocationId location) const;

private:
    std::vector<LocationId> locations_;
    std::vector<ProcessId> processes_;
    std::vector<uint32_t> ranks_by_process_;
};

struct GridDimension {
    uint32_t size;
    bool is_periodic;
};

struct Comm {
    std::string name;
    Paradigm paradigm = Paradigm::Unknown;
    GroupId group = none<GroupId>;         // None for MPI_COMM_SELF and its like.
    GroupId second_group = none<GroupId>;  // The other side of an inter-communicator.
    GroupId rank_space = none<GroupId>;    // What the ranks in events index; usually `group`.
    std::vector<GridDimension> grid{};     // Its Cartesian topology, if it has one.
    // With a graph topology instead: for each rank, those that it sends to or receives from.
    std::vector<std::vector<uint32_t>> neighbours{};

    bool is_self() const { return group == none<GroupId>; }
    bool is_inter() const { return second_group != none<GroupId>; }
};

// A frame of an unwound call stack.
struct CallingContext {
    RegionRef region;
    ContextId parent;
    uint32_t depth;  // 1 for an outermost frame.
    // The line that the frame has reached, if that is known.
    StringRef file = none<StringRef>;
    uint32_t line = 0;
};

struct Counter {
    enum class Mode : uint8_t {
        Total,      // A value counts from the start.
        Increment,  // A value counts from the one before.
        Level,      // A value holds until the next, as of a temperature.
    };

    std::string name;
    std::string unit;
    Mode mode;
    double scale;
};

// A counter's reading. What is not finite counts as 0.
double number_of(TypedValue value);

struct Definitions {
    uint64_t ticks_per_second = 1;
    uint64_t global_offset = 0;
    std::map<std::string, std::string> properties;

    IdVector<ProcessId, Process> processes;
    IdVector<LocationId, Location> locations;  // Ordered by process, then by thread.
    IdVector<DeviceId, Device> devices;        // Those that have streams.
    IdVector<RegionId, Region> regions;        // Equal definitions are merged.
    IdVector<GroupId, Group> groups;
    IdVector<CommId, Comm> comms;
    std::vector<uint32_t> world_sizes;
    IdVector<WindowId, CommId> windows;
    IdVector<ContextId, CallingContext> contexts;
    IdVector<CounterId, Counter> counters;
    std::map<LocationId, Placement> placements;

    std::unordered_map<StringRef, std::string> strings;
    FlatMap<LocationRef, LocationId> location_ids;
    FlatMap<RegionRef, RegionId> region_ids;
    RefMap<CommRef, CommId> comm_ids;
    FlatMap<GroupRef, GroupId> group_ids;
    FlatMap<WindowRef, WindowId> window_ids;
    RefMap<CallingContextRef, ContextId> context_ids;
    FlatMap<IoHandleRef, CommId> file_comms;
    std::unordered_map<MetricRef, std::vector<CounterId>> metric_counters;
    std::map<std::string, AttributeRef, std::less<>> attributes;  // By name.
    std::map<std::string, ParameterRef, std::less<>> parameters;

    double seconds(double ticks) const { return ticks / static_cast<double>(ticks_per_second); }

    // These two give `none` for a name that is not defined.
    AttributeRef attribute(std::string_view name) const;
    ParameterRef parameter(std::string_view name) const;
    // By its name, or else by its older one.
    AttributeRef stack_id_attribute() const;

    // The process that `from` means by `rank`, or none.
    ProcessId peer(CommId comm_id, ProcessId from, uint32_t rank) const {
        const Comm& comm = comms[comm_id];
        if (comm.is_self()) {
            return rank == 0 ? from : none<ProcessId>;
        }
        if (comm.is_inter() && groups[comm.group].contains(from)) {
            return groups[comm.second_group].process(rank);
        }
        return groups[comm.rank_space].process(rank);
    }
};

}  // namespace waitscope::trace
