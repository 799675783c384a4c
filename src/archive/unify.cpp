#include "archive/unify.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "archive/call_trees.h"
#include "archive/children.h"
#include "archive/clocks.h"
#include "archive/communicators.h"
#include "archive/device_log.h"
#include "archive/live_file.h"
#include "archive/losses.h"
#include "archive/process_definitions.h"
#include "archive/summary_events.h"
#include "archive/teams.h"
#include "base/text.h"
#include "trace/properties.h"

namespace waitscope::archive {
namespace {

namespace fs = std::filesystem;
namespace layout = record::layout;

static_assert(layout::chunk_size == otf2::ArchiveWriter::event_chunk_size);

size_t longest_list(const std::vector<Journal>& journals, const Ranks& ranks) {
    size_t all_threads = ranks.ranks.size();
    size_t longest = 0;
    for (const Journal& journal : journals) {
        size_t nodes = 0;
        for (uint32_t thread = 0; thread < journal.threads; ++thread) {
            std::error_code missing;
            const uint64_t bytes =
                fs::file_size(journal.thread_file(thread, layout::nodes_suffix), missing);
            nodes = std::max(nodes, missing ? 0 : bytes / sizeof(layout::Node));
        }
        const size_t others = journal.comms.size() + journal.teams.size() + journal.groups.size() +
                              journal.windows.size() + journal.files.size() +
                              journal.counters.size();
        longest = std::max(longest, nodes + layout::live_nodes + 2 * others);
        all_threads += journal.threads;
    }
    return std::max(longest, all_threads);
}

// A runtime's threads are recorded as the program's own only if it is part of the executable.
bool is_openmp_worker(std::string_view outermost_region) {
    return outermost_region == "thread @gomp_thread_start" ||
           outermost_region.starts_with("thread @__kmp_launch_worker");
}

class Unifier {
public:
    Unifier(const std::vector<Journal>& journals, const otf2::ArchivePaths& archive,
            const Path& staging)
        : archive_(archive),
          any_journal_(journals.front()),
          ranks_(assign_ranks(journals)),
          clocks_(ranks_),
          writer_(staging, longest_list(journals, ranks_)),
          devices_(staging) {}

    void run(const CommandFacts& command) {
        for (uint32_t rank = 0; rank < ranks_.ranks.size(); ++rank) {
            threads_.push_back(complete_event_files(rank));
        }
        otf2::define_conventions(writer_);
        if (const uint64_t rate = any_journal_.sample_rate; rate > 0) {
            writer_.add_sampling_timer(1'000'000'000 / rate);
        }
        read_device_logs();
        write_clock();
        write_system_tree();
        write_translations();
        if (command.failures.empty()) {
            mark_clean_exits();
        }
        write_properties(command);
        writer_.close();
    }

private:
    // The times in the result are on the archive's clock.
    std::vector<EventFileFacts> complete_event_files(uint32_t rank) {
        const Journal* journal = ranks_.ranks[rank].journal;
        if (journal == nullptr) {
            complete_event_file(archive_.events(location_of(rank, 0)), "");
            return {EventFileFacts{}};
        }
        const std::vector<codec::ClockOffset> offsets = clocks_.offsets(*journal);
        codec::ClockInterpolator archive_time(offsets);
        std::vector<EventFileFacts> threads;
        for (uint32_t thread = 0; thread < journal->threads; ++thread) {
            const Path events = archive_.events(location_of(rank, thread));
            const Path recorded = journal->thread_file(thread, layout::events_suffix);
            if (fs::exists(recorded)) {
                fs::rename(recorded, events);
            }
            EventFileFacts facts =
                complete_event_file(events, journal->thread_file(thread, layout::live_suffix));
            if (journal->style == Style::Summary) {
                write_summary_events(*journal, thread, events, facts);
            }
            if (facts.events > 0) {
                facts.first_time = archive_time(facts.first_time);
                facts.last_time = archive_time(facts.last_time);
                first_time_ = std::min(first_time_, facts.first_time);
                last_time_ = std::max(last_time_, facts.last_time);
            }
            threads.push_back(facts);
        }
        return threads;
    }

    void write_clock() {
        first_time_ = std::min(first_time_, last_time_);
        writer_.set_clock({clocks_.ticks_per_second(), first_time_, last_time_ - first_time_,
                           clocks_.unix_nanoseconds_at(first_time_)});
    }

    void read_device_logs() {
        for (uint32_t rank = 0; rank < ranks_.ranks.size(); ++rank) {
            const Journal* journal = ranks_.ranks[rank].journal;
            if (journal == nullptr) {
                continue;
            }
            const auto region_of = [&](const trace::Region& region, const std::string& symbol) {
                return call_trees_.root(*journal, region, symbol);
            };
            const DeviceLogFacts facts = read_device_log(
                *journal, clocks_.ticks_per_nanosecond(*journal), region_of, devices_);
            stream_ranks_.resize(stream_ranks_.size() + facts.streams.size(), rank);
            for (const std::string& loss : facts.losses) {
                losses_.add(loss, rank);
            }
            if (facts.first_time <= facts.last_time) {
                const std::vector<codec::ClockOffset> offsets = clocks_.offsets(*journal);
                codec::ClockInterpolator archive_time(offsets);
                first_time_ = std::min(first_time_, archive_time(facts.first_time));
                last_time_ = std::max(last_time_, archive_time(facts.last_time));
            }
        }
    }

    void write_system_tree() {
        otf2::SystemTree tree(writer_);
        std::vector<otf2::StreamOwner> owners;
        for (uint32_t rank = 0; rank < ranks_.ranks.size(); ++rank) {
            const Journal* journal = ranks_.ranks[rank].journal;
            const otf2::NodeRef host = tree.host(journal ? journal->host : trace::unknown_host);
            const char* kind = rank < ranks_.mpi_count() ? "MPI Rank" : "Process";
            const auto process = writer_.add_process(fmt::format("{} {}", kind, rank), host);
            owners.push_back(
                {rank, process, host, static_cast<uint32_t>(threads_[rank].size()), 0,
                 journal ? clocks_.offsets(*journal) : std::vector<codec::ClockOffset>()});
            for (uint32_t thread = 0; thread < threads_[rank].size(); ++thread) {
                const std::string name =
                    thread == 0 ? "Master thread" : fmt::format("Thread {}", thread);
                writer_.add_location(location_of(rank, thread), name, otf2::LocationType::CpuThread,
                                     threads_[rank][thread].events, process);
            }
        }
        using Calls = otf2::DeviceWriter::Calls;
        devices_.write(writer_, tree,
                       any_journal_.style == Style::Regions ? Calls::Regions : Calls::Contexts,
                       [&](otf2::StreamId stream) { return owners[stream_ranks_[stream]]; });
    }

    void write_translations() {
        std::vector<codec::Translation> translations(ranks_.ranks.size());
        Communicators comms(writer_, ranks_);
        for (uint32_t rank = 0; rank < ranks_.ranks.size(); ++rank) {
            if (ranks_.ranks[rank].journal != nullptr) {
                comms.add_those_of(ranks_.ranks[rank], translations[rank]);
            }
        }
        add_teams(writer_, ranks_, translations);
        for (uint32_t rank = 0; rank < ranks_.ranks.size(); ++rank) {
            codec::Translation translation = std::move(translations[rank]);
            if (const Journal* journal = ranks_.ranks[rank].journal) {
                define_process(*journal, rank, translation);
                define_threads(*journal, rank, translation);
            } else {
                writer_.write_translation(location_of(rank, 0), translation);
            }
        }
    }

    // After a failure or a timeout, the calls in which threads were waiting may be the cause.
    void mark_clean_exits() {
        for (uint32_t rank = 0; rank < ranks_.ranks.size(); ++rank) {
            const Journal* journal = ranks_.ranks[rank].journal;
            if (journal != nullptr && journal->has_exited) {
                writer_.add_property(location_of(rank, 0), trace::property::exited, "true");
            }
        }
    }

    void define_process(const Journal& journal, uint32_t rank, codec::Translation& translation) {
        processes_.add(journal, translation);
        translation.clock_offsets = clocks_.offsets(journal);
        for (const JournalMarker& marker : journal.markers) {
            const uint64_t time = codec::ClockInterpolator(translation.clock_offsets)(marker.time);
            writer_.add_marker(location_of(rank, marker.thread), time, marker.category,
                               marker.text);
        }
    }

    void define_threads(const Journal& journal, uint32_t rank,
                        const codec::Translation& of_process) {
        for (uint32_t thread = 0; thread < journal.threads; ++thread) {
            const std::vector<layout::Node> nodes =
                read_nodes(journal.thread_file(thread, layout::nodes_suffix),
                           journal.thread_file(thread, layout::live_suffix));
            codec::Translation translation = of_process;
            call_trees_.add(journal, nodes, translation);
            writer_.write_translation(location_of(rank, thread), translation);
            if (!nodes.empty() && is_openmp_worker(call_trees_.name_of(journal, nodes.front()))) {
                losses_.add("its OpenMP runtime is linked statically, so its waits are not seen",
                            rank);
            }
            for (const auto& [region, its_thread, node] : journal.throttled) {
                if (journal.regions.contains(region)) {
                    throttled_.insert(journal.regions.at(region).name);
                } else if (its_thread == thread && node < nodes.size()) {
                    throttled_.insert(call_trees_.name_of(journal, nodes[node]));
                }
            }
        }
    }

    Losses losses() const {
        Losses losses = losses_;
        for (uint32_t rank = 0; rank < ranks_.ranks.size(); ++rank) {
            const Journal* journal = ranks_.ranks[rank].journal;
            if (journal == nullptr) {
                losses.add(
                    "not recorded: it never called MPI_Init, or the launcher did not pass the "
                    "recorder on to its host",
                    rank);
                continue;
            }
            for (const std::string& reason : journal->losses) {
                losses.add(reason, rank);
            }
            for (const EventFileFacts& thread : threads_[rank]) {
                if (thread.loss) {
                    const auto ticks =
                        static_cast<double>(std::max(thread.last_time, first_time_) - first_time_);
                    losses.add(*thread.loss, rank,
                               ticks / static_cast<double>(clocks_.ticks_per_second()));
                }
            }
        }
        return losses;
    }

    std::set<std::string> notes() const {
        std::set<std::string> notes;
        for (const Rank& rank : ranks_.ranks) {
            if (rank.journal != nullptr) {
                notes.insert(rank.journal->notes.begin(), rank.journal->notes.end());
            }
        }
        for (const std::string& module : call_trees_.changed_modules()) {
            notes.insert(module +
                         " is gone or has changed since the run, so its functions have no names");
        }
        return notes;
    }

    void write_properties(const CommandFacts& command) {
        if (clocks_.rest_on_wall_clocks()) {
            writer_.set_property(trace::property::wall_clock_offsets, "true");
        }
        if (any_journal_.style == Style::Summary) {
            writer_.set_property(trace::property::summary, "true");
        }
        if (const UnrecordedChildren children = find_unrecorded_children(ranks_);
            children.count > 0) {
            otf2::set_lines(writer_, trace::property::unrecorded_children,
                            std::vector{fmt::format("{} started by {}", children.count,
                                                    rank_ranges(children.parents))});
        }
        std::vector<std::string> lost = losses().describe();
        lost.insert(lost.end(), command.unrecorded_programs.begin(),
                    command.unrecorded_programs.end());
        otf2::set_lines(writer_, trace::property::losses, lost);
        otf2::set_lines(writer_, trace::property::failure, command.failures);
        otf2::set_lines(writer_, trace::property::notes, notes());
        otf2::set_lines(writer_, trace::property::throttled, throttled_);
    }

    const otf2::ArchivePaths& archive_;
    const Journal& any_journal_;
    const Ranks ranks_;
    const Clocks clocks_;
    otf2::ArchiveWriter writer_;
    std::vector<std::vector<EventFileFacts>> threads_;  // By rank.
    uint64_t first_time_ = UINT64_MAX;
    uint64_t last_time_ = 0;
    ProcessDefinitions processes_{writer_};
    CallTrees call_trees_{writer_};
    otf2::DeviceWriter devices_;
    IdVector<otf2::StreamId, uint32_t> stream_ranks_;
    Losses losses_;
    std::set<std::string> throttled_;
};

}  // namespace

void unify(const std::vector<Journal>& journals, const CommandFacts& command,
           const otf2::ArchivePaths& archive, const Path& staging) {
    Unifier(journals, archive, staging).run(command);
}

}  // namespace waitscope::archive
