#include "archive/run_properties.h"

#include <fmt/format.h>

#include "archive/children.h"
#include "archive/losses.h"
#include "base/text.h"
#include "trace/properties.h"

namespace waitscope::archive {
namespace {

void add_losses_of(uint32_t rank, const Journal& journal, const Clocks& clocks,
                   const RunFacts& facts, Losses& losses) {
    for (const std::string& reason : journal.losses) {
        losses.add(reason, rank);
    }
    for (const std::string& reason : facts.devices[rank].losses) {
        losses.add(reason, rank);
    }
    if (facts.call_trees.ranks_with_static_openmp.contains(rank)) {
        losses.add("its OpenMP runtime is linked statically, so its waits are not seen", rank);
    }
    for (const EventFileFacts& thread : facts.event_files[rank]) {
        if (thread.loss) {
            const uint64_t ticks = std::max(thread.last_time, facts.first_time) - facts.first_time;
            losses.add(*thread.loss, rank,
                       static_cast<double>(ticks) / static_cast<double>(clocks.ticks_per_second()));
        }
    }
}

std::vector<std::string> describe_losses(const Ranks& ranks, const Clocks& clocks,
                                         const RunFacts& facts) {
    Losses losses;
    for (uint32_t rank = 0; rank < ranks.ranks.size(); ++rank) {
        if (const Journal* journal = ranks.ranks[rank].journal) {
            add_losses_of(rank, *journal, clocks, facts, losses);
        } else if (facts.command.snapshot.empty()) {
            losses.add(
                "not recorded: it never called MPI_Init, or the launcher did not pass the "
                "recorder on to its host",
                rank);
        }
    }
    std::vector<std::string> lines = losses.describe();
    const std::vector<std::string>& programs = facts.command.unrecorded_programs;
    lines.insert(lines.end(), programs.begin(), programs.end());
    return lines;
}

std::set<std::string> collect_notes(const Ranks& ranks, const RunFacts& facts) {
    std::set<std::string> notes;
    for (const Rank& rank : ranks.ranks) {
        if (rank.journal != nullptr) {
            notes.insert(rank.journal->notes.begin(), rank.journal->notes.end());
        }
    }
    for (const std::string& module : facts.names.changed_modules()) {
        notes.insert(module +
                     " is gone or has changed since the run, so its functions have no names");
    }
    return notes;
}

void mark_clean_exits(const Ranks& ranks, otf2::ArchiveWriter& writer) {
    for (uint32_t rank = 0; rank < ranks.ranks.size(); ++rank) {
        const Journal* journal = ranks.ranks[rank].journal;
        if (journal != nullptr && journal->has_exited) {
            writer.add_property(location_of(rank, 0), trace::property::exited, "true");
        }
    }
}

void write_parents(const Ranks& ranks, otf2::ArchiveWriter& writer) {
    std::map<Path, uint32_t> rank_of;
    for (uint32_t rank = 0; rank < ranks.ranks.size(); ++rank) {
        if (const Journal* journal = ranks.ranks[rank].journal) {
            rank_of[journal->path] = rank;
            if (const auto head = rank_of.find(journal->works_for); head != rank_of.end()) {
                writer.add_property(location_of(rank, 0), trace::property::parent,
                                    std::to_string(head->second));
            }
        }
    }
}

void write_blocking_files(const EventFiles& files, otf2::ArchiveWriter& writer) {
    for (uint32_t rank = 0; rank < files.size(); ++rank) {
        for (uint32_t thread = 0; thread < files[rank].size(); ++thread) {
            if (const std::string& file = files[rank][thread].blocked_on; !file.empty()) {
                writer.add_property(location_of(rank, thread), trace::property::blocked_on, file);
            }
        }
    }
}

void write_placements(const Ranks& ranks, otf2::ArchiveWriter& writer) {
    for (const auto& [journal, rank, thread] : ranks.all_threads()) {
        if (journal != nullptr && journal->cores.contains(thread)) {
            writer.add_property(location_of(rank, thread), trace::property::placement,
                                fmt::format("{} {} {}", journal->launcher, journal->host_cores,
                                            journal->cores.at(thread)));
        }
    }
}

}  // namespace

void write_run_properties(const Ranks& ranks, const Clocks& clocks, const RunFacts& facts,
                          otf2::ArchiveWriter& writer) {
    namespace property = trace::property;
    // After a failure or a timeout, the calls in which threads were waiting may be the cause.
    if (facts.command.failures.empty()) {
        mark_clean_exits(ranks, writer);
    }
    write_parents(ranks, writer);
    write_placements(ranks, writer);
    write_blocking_files(facts.event_files, writer);
    if (!facts.command.snapshot.empty()) {
        writer.set_property(property::snapshot, facts.command.snapshot);
    }
    if (clocks.rest_on_wall_clocks()) {
        writer.set_property(property::wall_clock_offsets, "true");
    }
    if (facts.is_summary) {
        writer.set_property(property::summary, "true");
    }
    if (const UnrecordedChildren children = find_unrecorded_children(ranks); children.count > 0) {
        otf2::set_lines(writer, property::unrecorded_children,
                        std::vector{fmt::format("{} started by {}", children.count,
                                                rank_ranges(children.parents))});
    }
    otf2::set_lines(writer, property::losses, describe_losses(ranks, clocks, facts));
    otf2::set_lines(writer, property::failure, facts.command.failures);
    otf2::set_lines(writer, property::notes, collect_notes(ranks, facts));
    otf2::set_lines(writer, property::stripped_files, facts.names.stripped_modules());
    otf2::set_lines(writer, property::throttled, facts.call_trees.throttled);
}

}  // namespace waitscope::archive
