// The definitions that only some archives have.

#include "otf2/archive_writer.h"
#include "otf2/library.h"
#include "trace/properties.h"

namespace waitscope::otf2 {

using namespace trace;

void ArchiveWriter::add_sampling_timer(uint64_t period_nanoseconds) {
    check_written(OTF2_GlobalDefWriter_WriteInterruptGenerator(
        writer_, 0, raw(string("CPU time")), OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL,
        -9, period_nanoseconds));
}

uint32_t ArchiveWriter::source_line(const std::string& file, uint32_t line) {
    if (file.empty()) {
        return OTF2_UNDEFINED_SOURCE_CODE_LOCATION;
    }
    const StringRef name = string(file);
    const auto [entry, is_new] = source_lines_.try_emplace({name, line}, source_lines_.size());
    if (is_new) {
        check_written(
            OTF2_GlobalDefWriter_WriteSourceCodeLocation(writer_, entry->second, raw(name), line));
    }
    return entry->second;
}

CallingContextRef ArchiveWriter::add_context(RegionRef region, const std::string& file,
                                             uint32_t line, CallingContextRef parent,
                                             std::span<const RegionRef> inlined) {
    check_written(OTF2_GlobalDefWriter_WriteCallingContext(writer_, contexts_, raw(region),
                                                           source_line(file, line), raw(parent)));
    for (const RegionRef function : inlined) {
        OTF2_AttributeValue value{};
        value.regionRef = raw(function);
        check_written(OTF2_GlobalDefWriter_WriteCallingContextProperty(
            writer_, contexts_, raw(string(property::inlined)), OTF2_TYPE_REGION, value));
    }
    return CallingContextRef{contexts_++};
}

void ArchiveWriter::add_grid(CommRef comm, std::span<const GridDimension> grid) {
    const StringRef unnamed = string("");
    std::vector<OTF2_CartDimensionRef> refs;
    uint32_t cells = 1;
    for (const auto& [size, is_periodic] : grid) {
        check_written(OTF2_GlobalDefWriter_WriteCartDimension(
            writer_, dimensions_, raw(unnamed), size,
            is_periodic ? OTF2_CART_PERIODIC_TRUE : OTF2_CART_PERIODIC_FALSE));
        refs.push_back(dimensions_++);
        cells *= size;
    }
    const auto count = static_cast<uint8_t>(grid.size());
    check_written(OTF2_GlobalDefWriter_WriteCartTopology(writer_, grids_, raw(unnamed), raw(comm),
                                                         count, refs.data()));
    std::vector<uint32_t> coordinates(grid.size());
    for (uint32_t rank = 0; rank < cells; ++rank) {
        uint32_t rest = rank;
        for (size_t dimension = grid.size(); dimension-- > 0; rest /= grid[dimension].size) {
            coordinates[dimension] = rest % grid[dimension].size;
        }
        check_written(OTF2_GlobalDefWriter_WriteCartCoordinate(writer_, grids_, rank, count,
                                                               coordinates.data()));
    }
    ++grids_;
}

void ArchiveWriter::add_property(LocationRef location, const std::string& name,
                                 const std::string& text) {
    OTF2_AttributeValue value{};
    value.stringRef = raw(string(text));
    check_written(OTF2_GlobalDefWriter_WriteLocationProperty(
        writer_, raw(location), raw(string(name)), OTF2_TYPE_STRING, value));
}

WindowRef ArchiveWriter::add_window(CommRef comm) {
    check_written(OTF2_GlobalDefWriter_WriteRmaWin(writer_, windows_, raw(string("MPI window")),
                                                   raw(comm),
                                                   OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS));
    return WindowRef{windows_++};
}

IoHandleRef ArchiveWriter::add_file(const std::string& name, NodeRef scope, CommRef comm) {
    constexpr OTF2_IoParadigmRef posix = 0;
    constexpr OTF2_IoParadigmRef mpi = 1;
    const auto add_paradigm = [&](OTF2_IoParadigmRef ref, const char* title,
                                  OTF2_IoParadigmClass its_class) {
        const StringRef text = string(title);
        check_written(OTF2_GlobalDefWriter_WriteIoParadigm(writer_, ref, raw(text), raw(text),
                                                           its_class, OTF2_IO_PARADIGM_FLAG_NONE, 0,
                                                           nullptr, nullptr, nullptr));
    };
    if (files_ == 0) {
        add_paradigm(posix, "POSIX", OTF2_IO_PARADIGM_CLASS_SERIAL);
        add_paradigm(mpi, "MPI-IO", OTF2_IO_PARADIGM_CLASS_PARALLEL);
    }
    const StringRef text = string(name);
    const bool is_mpi = comm != none<CommRef>;
    check_written(OTF2_GlobalDefWriter_WriteIoRegularFile(writer_, files_, raw(text), raw(scope)));
    check_written(OTF2_GlobalDefWriter_WriteIoHandle(
        writer_, files_, raw(text), files_, is_mpi ? mpi : posix,
        is_mpi ? OTF2_IO_HANDLE_FLAG_NONE : OTF2_IO_HANDLE_FLAG_PRE_CREATED, raw(comm),
        OTF2_UNDEFINED_IO_HANDLE));
    if (!is_mpi) {
        check_written(OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(
            writer_, files_, OTF2_IO_ACCESS_MODE_READ_WRITE, OTF2_IO_STATUS_FLAG_NONE));
    }
    return IoHandleRef{files_++};
}

// A level is a number of the user's, and an increment a count since the last reading.
MetricRef ArchiveWriter::add_counters(std::span<const Counter> counters) {
    std::vector<OTF2_MetricMemberRef> members;
    for (const Counter& counter : counters) {
        const bool is_level = counter.mode == Counter::Mode::Level;
        const StringRef name = string(counter.name);
        const StringRef unit = string(counter.unit);
        check_written(OTF2_GlobalDefWriter_WriteMetricMember(
            writer_, counters_, raw(name), raw(string("")),
            is_level ? OTF2_METRIC_TYPE_USER : OTF2_METRIC_TYPE_OTHER,
            is_level ? OTF2_METRIC_ABSOLUTE_NEXT : OTF2_METRIC_RELATIVE_LAST,
            is_level ? OTF2_TYPE_DOUBLE : OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, raw(unit)));
        members.push_back(counters_++);
    }
    check_written(OTF2_GlobalDefWriter_WriteMetricClass(
        writer_, metrics_, static_cast<uint8_t>(members.size()), members.data(),
        OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU));
    return MetricRef{metrics_++};
}

void ArchiveWriter::add_marker(LocationRef location, uint64_t time, const std::string& category,
                               const std::string& text) {
    constexpr size_t longest_text = 4096;
    OTF2_MarkerWriter* markers = OTF2_Archive_GetMarkerWriter(archive_.get());
    check_written(markers != nullptr ? OTF2_SUCCESS : OTF2_ERROR_FILE_CAN_NOT_OPEN);
    const auto [entry, is_new] =
        marker_categories_.try_emplace(category, marker_categories_.size());
    if (is_new) {
        check_written(OTF2_MarkerWriter_WriteDefMarker(markers, entry->second, "user",
                                                       category.substr(0, longest_text).c_str(),
                                                       OTF2_SEVERITY_NONE));
    }
    check_written(OTF2_MarkerWriter_WriteMarker(markers, time, 0, entry->second,
                                                OTF2_MARKER_SCOPE_LOCATION, raw(location),
                                                text.substr(0, longest_text).c_str()));
}

}  // namespace waitscope::otf2
