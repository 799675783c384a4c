#include "archive/device_streams.h"

#include "archive/device_log.h"
#include "archive/parallel.h"

namespace waitscope::archive {
namespace {

DeviceStreams write_streams_of(uint32_t rank, const Journal& journal, DeviceLog& log,
                               const Clocks& clocks, const otf2::ArchivePaths& staged) {
    constexpr size_t sort_memory = size_t{16} << 20;  // Each thread may need this much.
    using Calls = otf2::DeviceWriter::Calls;
    otf2::DeviceWriter writer(staged.anchor.parent_path(), sort_memory);
    TimeExtent extent = log.hand_to(writer);
    if (!extent.is_empty()) {
        const std::vector<codec::ClockOffset> offsets = clocks.offsets(journal);
        codec::ClockInterpolator archive_time(offsets);
        extent = {archive_time(extent.first), archive_time(extent.last)};
    }
    const Calls calls = journal.style == Style::Regions ? Calls::Regions : Calls::Contexts;
    const auto owner_of = [&](otf2::StreamId /*stream*/) {
        return otf2::LaneOwner{rank, journal.threads};
    };
    return {writer.write_events(staged, calls, owner_of), extent, log.losses()};
}

}  // namespace

std::vector<DeviceStreams> write_device_streams(const Ranks& ranks, const Clocks& clocks,
                                                CallTrees& call_trees,
                                                const otf2::ArchivePaths& staged) {
    using Log = std::optional<DeviceLog>;
    std::vector<DeviceStreams> streams(ranks.ranks.size());
    const auto survey = [&](size_t rank) {
        const Journal* journal = ranks.ranks[rank].journal;
        return journal != nullptr && has_device_log(*journal)
                   ? Log(std::in_place, *journal, clocks.ticks_per_nanosecond(*journal))
                   : Log();
    };
    const auto define_regions = [&](size_t rank, Log& log) {
        if (log) {
            log->define_regions([&](const trace::Region& region, const std::string& symbol) {
                return call_trees.root(*ranks.ranks[rank].journal, region, symbol);
            });
        }
    };
    const auto write = [&](size_t rank, Log& log) {
        if (log) {
            streams[rank] = write_streams_of(static_cast<uint32_t>(rank),
                                             *ranks.ranks[rank].journal, *log, clocks, staged);
        }
    };
    run_pipeline_of_items(streams.size(), survey, define_regions, write);
    return streams;
}

}  // namespace waitscope::archive
