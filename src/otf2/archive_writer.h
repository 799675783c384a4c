#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>

#include "codec/translation.h"
#include "otf2/anchor.h"
#include "otf2/raw_definitions.h"
#include "trace/definitions.h"

struct OTF2_Archive_struct;
struct OTF2_GlobalDefWriter_struct;

namespace waitscope::otf2 {

struct ClockProperties {
    uint64_t ticks_per_second = 0;
    uint64_t global_offset = 0;
    uint64_t length = 0;
    uint64_t unix_nanoseconds = UINT64_MAX;  // The date of the global offset.
};

// Writes an archive's anchor and definitions. Event files are the caller's: see EventWriter.
// Refs are handed out in order, from 0.
class ArchiveWriter {
public:
    static constexpr size_t event_chunk_size = size_t{256} * 1024;

    // `directory` must not hold an archive. No group or mapping table may have more entries than
    // `longest_list`, since a definition has to fit into one chunk.
    ArchiveWriter(const Path& directory, size_t longest_list);

    const ArchivePaths& paths() const { return paths_; }

    void set_property(const std::string& name, const std::string& value);
    void set_clock(const ClockProperties& clock);
    void add_paradigm(trace::Paradigm paradigm);  // MPI, OpenMP or Pthreads.
    trace::StringRef string(const std::string& text);
    NodeRef add_node(const std::string& class_name, const std::string& name, Domain domain,
                     NodeRef parent);
    LocationGroupRef add_process(const std::string& name, NodeRef host);
    LocationGroupRef add_device_context(const std::string& name, NodeRef device,
                                        LocationGroupRef process);
    void add_location(trace::LocationRef ref, const std::string& name, LocationType type,
                      uint64_t events, LocationGroupRef group);
    trace::RegionRef add_region(const trace::Region& region, const std::string& canonical_name);
    trace::GroupRef add_group(GroupType type, trace::Paradigm paradigm,
                              std::span<const uint64_t> members);
    // With a second group it is an inter-communicator. `has_life_events` promises CommCreate.
    trace::CommRef add_comm(const std::string& name, trace::GroupRef group,
                            trace::GroupRef second_group, trace::CommRef parent,
                            bool has_life_events = false);
    void add_attribute(trace::AttributeRef ref, const std::string& name, trace::ValueType type);
    void add_parameter(trace::ParameterRef ref, const std::string& name);  // An unsigned one.
    void add_sampling_timer(uint64_t period_nanoseconds);
    trace::CallingContextRef add_context(trace::RegionRef region, const std::string& file,
                                         uint32_t line, trace::CallingContextRef parent,
                                         std::span<const trace::RegionRef> inlined);
    void add_grid(trace::CommRef comm, std::span<const trace::GridDimension> grid);
    void add_property(trace::LocationRef location, const std::string& name,
                      const std::string& text);
    trace::WindowRef add_window(trace::CommRef comm);
    // With a communicator it is of MPI-IO; without, of POSIX, and open from the start.
    trace::IoHandleRef add_file(const std::string& name, NodeRef scope, trace::CommRef comm);
    trace::MetricRef add_counters(std::span<const trace::Counter> counters);
    void add_marker(trace::LocationRef location, uint64_t time, const std::string& category,
                    const std::string& text);
    void write_translation(trace::LocationRef location,
                           const codec::Translation& translation) const;

    // For definitions that have no method here.
    OTF2_GlobalDefWriter_struct* library_writer() const { return writer_; }

    // Without this call the archive is incomplete.
    void close();

private:
    void check_written(int status) const;
    uint32_t source_line(const std::string& file, uint32_t line);

    ArchivePaths paths_;
    std::unique_ptr<OTF2_Archive_struct, void (*)(OTF2_Archive_struct*)> archive_;
    OTF2_GlobalDefWriter_struct* writer_ = nullptr;
    std::unordered_map<std::string, trace::StringRef> strings_;
    uint32_t nodes_ = 0;
    uint32_t location_groups_ = 0;
    uint32_t regions_ = 0;
    uint32_t groups_ = 0;
    uint32_t comms_ = 0;
    uint32_t contexts_ = 0;
    uint32_t dimensions_ = 0;
    uint32_t grids_ = 0;
    uint32_t windows_ = 0;
    uint32_t files_ = 0;
    uint32_t counters_ = 0;
    uint32_t metrics_ = 0;
    std::map<std::pair<trace::StringRef, uint32_t>, uint32_t> source_lines_;
    std::map<std::string, uint32_t> marker_categories_;
};

// Writes a location's mapping tables and clock offsets. Threads may do so for different locations.
void write_translation(const ArchivePaths& paths, trace::LocationRef location,
                       const codec::Translation& translation);

}  // namespace waitscope::otf2
