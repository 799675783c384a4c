#include "archive/unify.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "archive/clocks.h"
#include "archive/communicators.h"
#include "archive/live_file.h"
#include "base/text.h"
#include "trace/properties.h"

namespace waitscope::archive {
namespace {

namespace fs = std::filesystem;
namespace layout = record::layout;
using trace::LocationRef;

static_assert(layout::chunk_size == otf2::ArchiveWriter::event_chunk_size);

// As Score-P numbers them.
LocationRef location_of(uint32_t rank, uint32_t thread) {
    return LocationRef{(uint64_t{thread} << 32) | rank};
}

size_t longest_list(const std::vector<Journal>& journals, const Ranks& ranks) {
    size_t longest = ranks.ranks.size();
    for (const Journal& journal : journals) {
        longest = std::max(longest, 2 * journal.comms.size() + journal.regions.size());
    }
    return longest;
}

class Unifier {
public:
    Unifier(const std::vector<Journal>& journals, const otf2::ArchivePaths& archive,
            const Path& staging)
        : archive_(archive),
          ranks_(assign_ranks(journals)),
          clocks_(journals),
          writer_(staging, longest_list(journals, ranks_)) {}

    void run() {
        for (uint32_t rank = 0; rank < ranks_.ranks.size(); ++rank) {
            threads_.push_back(complete_event_files(rank));
        }
        write_clock();
        writer_.add_paradigm_mpi();
        define_pending();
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

    void define_pending() {
        namespace names = trace::pending;
        writer_.add_parameter(pending_refs::parameter, names::parameter);
        writer_.add_attribute(pending_refs::comm, names::comm, trace::ValueType::Comm);
        writer_.add_attribute(pending_refs::peer, names::peer, trace::ValueType::Uint32);
        writer_.add_attribute(pending_refs::tag, names::tag, trace::ValueType::Uint32);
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
            const auto process =
                writer_.add_process(fmt::format("MPI Rank {}", rank), host->second);
            for (uint32_t thread = 0; thread < threads_[rank].size(); ++thread) {
                const std::string name =
                    thread == 0 ? "Master thread" : fmt::format("Thread {}", thread);
                writer_.add_location(location_of(rank, thread), name, otf2::LocationType::CpuThread,
                                     threads_[rank][thread].events, process);
            }
        }
    }

    void write_translations() {
        Communicators comms(writer_, ranks_);
        for (uint32_t number = 0; number < ranks_.ranks.size(); ++number) {
            const Rank& rank = ranks_.ranks[number];
            codec::Translation translation;
            if (rank.journal != nullptr) {
                for (const std::string& word : rank.journal->command) {
                    translation.table(codec::Mapping::String)
                        .dense.push_back(raw(writer_.string(word)));
                }
                define_program(rank.journal->command);
                translation.table(codec::Mapping::Region) = define_regions(*rank.journal);
                translation.table(codec::Mapping::Comm) = comms.add_those_of(rank);
                translation.clock_offsets = clocks_.offsets(*rank.journal);
            }
            for (uint32_t thread = 0; thread < threads_[number].size(); ++thread) {
                writer_.write_translation(location_of(number, thread), translation);
            }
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

    codec::MappingTable define_regions(const Journal& journal) {
        codec::MappingTable table;
        for (const auto& [local, region] : journal.regions) {
            const auto [entry, is_new] = regions_.try_emplace({region.name, region.file});
            if (is_new) {
                entry->second = writer_.add_region(region, region.name);
            }
            table.dense.resize(local, raw(none<trace::RegionRef>));
            table.dense.push_back(raw(entry->second));
        }
        return table;
    }

    // A line for each reason, with its ranks and the earliest time.
    std::vector<std::string> describe_losses() const {
        struct Loss {
            std::set<uint32_t> ranks;
            uint64_t since = UINT64_MAX;
        };
        std::map<std::string, Loss> losses;
        for (uint32_t rank = 0; rank < ranks_.ranks.size(); ++rank) {
            const Journal* journal = ranks_.ranks[rank].journal;
            if (journal == nullptr) {
                losses
                    ["not recorded: it never called MPI_Init from C, or ran without the recorder, "
                     "as "
                     "on another host unless `waitscope record` follows the launcher"]
                        .ranks.insert(rank);
                continue;
            }
            for (const std::string& reason : journal->losses) {
                losses[reason].ranks.insert(rank);
            }
            for (const EventFileFacts& thread : threads_[rank]) {
                if (thread.loss) {
                    Loss& loss = losses[*thread.loss];
                    loss.ranks.insert(rank);
                    loss.since = std::min(loss.since, std::max(thread.last_time, first_time_));
                }
            }
        }
        std::vector<std::string> lines;
        for (const auto& [reason, loss] : losses) {
            const double seconds = static_cast<double>(loss.since - first_time_) /
                                   static_cast<double>(clocks_.ticks_per_second());
            const std::string since =
                loss.since == UINT64_MAX ? "" : fmt::format(", from {:.3f} s on", seconds);
            const std::vector<uint32_t> ranks(loss.ranks.begin(), loss.ranks.end());
            lines.push_back(fmt::format("{}{}: {}", rank_ranges(ranks), since, reason));
        }
        return lines;
    }

    void write_properties() {
        writer_.set_property(trace::property::format, trace::property::format_version);
        if (clocks_.are_several()) {
            writer_.set_property(trace::property::wall_clock_offsets, "true");
        }
        if (const std::vector<std::string> losses = describe_losses(); !losses.empty()) {
            writer_.set_property(trace::property::losses,
                                 fmt::format("{}", fmt::join(losses, "\n")));
        }
    }

    const otf2::ArchivePaths& archive_;
    const Ranks ranks_;
    const Clocks clocks_;
    otf2::ArchiveWriter writer_;
    std::vector<std::vector<EventFileFacts>> threads_;  // By rank.
    uint64_t first_time_ = UINT64_MAX;
    uint64_t last_time_ = 0;
    std::set<std::string> programs_;
    std::map<std::pair<std::string, std::string>, trace::RegionRef> regions_;
};

}  // namespace

void unify(const std::vector<Journal>& journals, const otf2::ArchivePaths& archive,
           const Path& staging) {
    Unifier(journals, archive, staging).run();
}

}  // namespace waitscope::archive
