#include "archive/unify.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "archive/call_trees.h"
#include "archive/clocks.h"
#include "archive/communicators.h"
#include "archive/live_file.h"
#include "archive/losses.h"
#include "archive/summary_events.h"
#include "archive/teams.h"
#include "trace/properties.h"

namespace waitscope::archive {
namespace {

namespace fs = std::filesystem;
namespace layout = record::layout;
using codec::Mapping;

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

class Unifier {
public:
    Unifier(const std::vector<Journal>& journals, const otf2::ArchivePaths& archive,
            const Path& staging)
        : archive_(archive),
          any_journal_(journals.front()),
          ranks_(assign_ranks(journals)),
          clocks_(ranks_),
          writer_(staging, longest_list(journals, ranks_)) {}

    void run() {
        for (uint32_t rank = 0; rank < ranks_.ranks.size(); ++rank) {
            threads_.push_back(complete_event_files(rank));
        }
        write_clock();
        define_attributes();
        write_system_tree();
        write_translations();
        write_properties();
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

    void define_attributes() {
        using trace::ValueType;
        writer_.add_parameter(pending_parameter, trace::pending::parameter);
        writer_.add_attribute(layout::attribute::comm, trace::pending::comm, ValueType::Comm);
        writer_.add_attribute(layout::attribute::peer, trace::pending::peer, ValueType::Uint32);
        writer_.add_attribute(layout::attribute::tag, trace::pending::tag, ValueType::Uint32);
        writer_.add_attribute(layout::attribute::calls, trace::attribute::calls, ValueType::Uint64);
        writer_.add_attribute(layout::attribute::sequence, trace::attribute::sequence,
                              ValueType::Uint32);
        if (const uint64_t rate = any_journal_.sample_rate; rate > 0) {
            writer_.add_sampling_timer(1'000'000'000 / rate);
        }
    }

    void write_system_tree() {
        const otf2::NodeRef machine =
            writer_.add_node("machine", "Linux", otf2::Domain::Machine, none<otf2::NodeRef>);
        std::map<std::string, otf2::NodeRef> hosts;
        for (uint32_t rank = 0; rank < ranks_.ranks.size(); ++rank) {
            const Journal* journal = ranks_.ranks[rank].journal;
            const auto [host, is_new] =
                hosts.try_emplace(journal ? journal->host : trace::unknown_host);
            if (is_new) {
                host->second =
                    writer_.add_node("node", host->first, otf2::Domain::SharedMemory, machine);
            }
            const char* kind = rank < ranks_.mpi_count() ? "MPI Rank" : "Process";
            const auto process =
                writer_.add_process(fmt::format("{} {}", kind, rank), host->second);
            for (uint32_t thread = 0; thread < threads_[rank].size(); ++thread) {
                const std::string name =
                    thread == 0 ? "Master thread" : fmt::format("Thread {}", thread);
                writer_.add_location(location_of(rank, thread), name, otf2::LocationType::CpuThread,
                                     threads_[rank][thread].events, process);
            }
        }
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

    void define_process(const Journal& journal, uint32_t rank, codec::Translation& translation) {
        for (const std::string& word : journal.command) {
            translation.table(Mapping::String).dense.push_back(raw(writer_.string(word)));
        }
        define_program(journal.command);
        define_files(journal, translation);
        define_counters(journal, translation);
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
            for (const auto& [region, its_thread, node] : journal.throttled) {
                if (journal.regions.contains(region)) {
                    throttled_.insert(journal.regions.at(region).name);
                } else if (its_thread == thread && node < nodes.size()) {
                    throttled_.insert(call_trees_.name_of(journal, nodes[node]));
                }
            }
        }
    }

    // The k-th file that a communicator opens under a name is the same on all its ranks.
    void define_files(const Journal& journal, codec::Translation& translation) {
        std::map<std::pair<trace::CommRef, std::string>, size_t> opened_before;
        for (const auto& [local, file] : journal.files) {
            const auto comm =
                static_cast<trace::CommRef>(translation.table(Mapping::Comm)(file.comm));
            const bool is_own = file.comm == layout::no_comm || file.comm == layout::self_comm;
            const auto [entry, is_new] = files_.try_emplace(
                {comm, file.name, is_own ? files_.size() : opened_before[{comm, file.name}]++});
            if (is_new) {
                entry->second = writer_.add_file(file.name, otf2::NodeRef{}, comm);
            }
            translation.table(Mapping::IoHandle).sparse.emplace_back(local, raw(entry->second));
        }
    }

    void define_counters(const Journal& journal, codec::Translation& translation) {
        for (const auto& [local, members] : journal.counters) {
            std::vector<std::pair<std::string, trace::Counter::Mode>> key;
            for (const trace::Counter& member : members) {
                key.emplace_back(member.name, member.mode);
            }
            const auto [entry, is_new] = counters_.try_emplace(key);
            if (is_new) {
                entry->second = writer_.add_counters(members);
            }
            translation.table(Mapping::Metric).sparse.emplace_back(local, raw(entry->second));
        }
    }

    // Scalasca looks for a region like this one when it reads a ProgramBegin event.
    void define_program(const std::vector<std::string>& command) {
        const std::string line = fmt::format("{}", fmt::join(command, " "));
        if (!command.empty() && programs_.insert(line).second) {
            writer_.add_region({Path(command.front()).filename(), "", 0,
                                trace::RegionRole::Artificial, trace::Paradigm::MeasurementSystem},
                               line);
        }
    }

    Losses losses() const {
        Losses losses;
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

    template <class Lines>
    void set_lines(const char* property, const Lines& lines) {
        constexpr size_t longest = 32 * size_t{1024};  // The anchor is a single chunk.
        if (!lines.empty()) {
            writer_.set_property(property,
                                 fmt::format("{}", fmt::join(lines, "\n")).substr(0, longest));
        }
    }

    void write_properties() {
        writer_.set_property(trace::property::format, trace::property::format_version);
        if (clocks_.rest_on_wall_clocks()) {
            writer_.set_property(trace::property::wall_clock_offsets, "true");
        }
        if (any_journal_.style == Style::Summary) {
            writer_.set_property(trace::property::summary, "true");
        }
        set_lines(trace::property::losses, losses().describe());
        set_lines(trace::property::notes, notes());
        set_lines(trace::property::throttled, throttled_);
    }

    const otf2::ArchivePaths& archive_;
    const Journal& any_journal_;
    const Ranks ranks_;
    const Clocks clocks_;
    otf2::ArchiveWriter writer_;
    std::vector<std::vector<EventFileFacts>> threads_;  // By rank.
    uint64_t first_time_ = UINT64_MAX;
    uint64_t last_time_ = 0;
    std::set<std::string> programs_;
    CallTrees call_trees_{writer_};
    std::set<std::string> throttled_;
    std::map<std::tuple<trace::CommRef, std::string, size_t>, trace::IoHandleRef> files_;
    std::map<std::vector<std::pair<std::string, trace::Counter::Mode>>, trace::MetricRef> counters_;
};

}  // namespace

void unify(const std::vector<Journal>& journals, const otf2::ArchivePaths& archive,
           const Path& staging) {
    Unifier(journals, archive, staging).run();
}

}  // namespace waitscope::archive
