#include "archive/unify.h"

#include <fmt/core.h>

#include <algorithm>

#include "archive/parallel.h"

namespace waitscope::archive {
namespace {

namespace fs = std::filesystem;
namespace layout = record::layout;

static_assert(layout::chunk_size == otf2::ArchiveWriter::event_chunk_size);

size_t longest_table_of(const Journal& journal, uint32_t thread) {
    std::error_code missing;
    const uint64_t bytes =
        fs::file_size(journal.thread_file(thread, layout::nodes_suffix), missing);
    const size_t others = journal.comms.size() + journal.teams.size() + journal.groups.size() +
                          journal.windows.size() + journal.files.size() + journal.counters.size();
    return (missing ? 0 : bytes / sizeof(layout::Node)) + layout::live_nodes + 2 * others;
}

// No group or mapping table of the archive has more entries than this.
size_t longest_list(const Ranks& ranks) {
    const std::vector<RankThread> threads = ranks.all_threads();
    std::vector<size_t> tables(threads.size());
    for_each_index(threads.size(), [&](size_t index) {
        if (const Journal* journal = threads[index].journal) {
            tables[index] = longest_table_of(*journal, threads[index].thread);
        }
    });
    return std::max(*std::max_element(tables.begin(), tables.end()),
                    ranks.ranks.size() + threads.size());
}

// Returns the archive's first time.
uint64_t write_clock(const Clocks& clocks, const EventFiles& event_files,
                     const std::vector<DeviceStreams>& devices, otf2::ArchiveWriter& writer) {
    TimeExtent extent = extent_of(event_files);
    for (const DeviceStreams& of_rank : devices) {
        extent.include(of_rank.extent);
    }
    const uint64_t first = std::min(extent.first, extent.last);
    writer.set_clock(
        {clocks.ticks_per_second(), first, extent.last - first, clocks.unix_nanoseconds_at(first)});
    return first;
}

void define_threads(uint32_t rank, otf2::LocationGroupRef process,
                    const std::vector<EventFileFacts>& files, otf2::ArchiveWriter& writer) {
    for (uint32_t thread = 0; thread < files.size(); ++thread) {
        const std::string name = thread == 0 ? "Master thread" : fmt::format("Thread {}", thread);
        writer.add_location(location_of(rank, thread), name, otf2::LocationType::CpuThread,
                            files[thread].events, process);
    }
}

void write_system_tree(const Ranks& ranks, const Clocks& clocks, const EventFiles& event_files,
                       const std::vector<DeviceStreams>& devices, otf2::ArchiveWriter& writer) {
    otf2::SystemTree tree(writer);
    std::vector<otf2::StreamOwner> owners;
    for (uint32_t rank = 0; rank < ranks.ranks.size(); ++rank) {
        const Journal* journal = ranks.ranks[rank].journal;
        const otf2::NodeRef host = tree.host(journal ? journal->host : trace::unknown_host);
        const char* kind = rank < ranks.mpi_count() ? "MPI Rank" : "Process";
        const auto process = writer.add_process(fmt::format("{} {}", kind, rank), host);
        define_threads(rank, process, event_files[rank], writer);
        owners.push_back({rank, process, host, static_cast<uint32_t>(event_files[rank].size()), 0,
                          journal ? clocks.offsets(*journal) : std::vector<codec::ClockOffset>()});
    }
    for (const otf2::StreamOwner& owner : owners) {
        otf2::define_lanes(writer, tree, devices[owner.rank].lanes,
                           [&](otf2::StreamId /*stream*/) { return owner; });
    }
}

}  // namespace

void unify(const std::vector<Journal>& journals, const CommandFacts& command,
           const otf2::ArchivePaths& archive, const Path& staging) {
    const Journal& any_journal = journals.front();
    Ranks ranks = assign_ranks(journals);
    ranks.absent_have_files = command.snapshot.empty();
    const Clocks clocks(ranks);
    otf2::ArchiveWriter writer(staging, longest_list(ranks));
    const EventFiles event_files = complete_event_files(ranks, clocks, archive);
    const CodeNames names(ranks);

    otf2::define_conventions(writer);
    if (any_journal.sample_rate > 0) {
        writer.add_sampling_timer(1'000'000'000 / any_journal.sample_rate);
    }
    CallTrees call_trees(writer, names);
    const std::vector<DeviceStreams> devices =
        write_device_streams(ranks, clocks, call_trees, writer.paths());
    const uint64_t first_time = write_clock(clocks, event_files, devices, writer);
    write_system_tree(ranks, clocks, event_files, devices, writer);
    const CallTreeFacts trees =
        write_translations(ranks, clocks, names, call_trees, writer, archive);
    write_run_properties(ranks, clocks,
                         {command, event_files, devices, trees, names, first_time,
                          any_journal.style == Style::Summary},
                         writer);
    writer.close();
}

}  // namespace waitscope::archive
