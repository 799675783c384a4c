#include "formats/otf1/otf1.h"

#include <fmt/core.h>

#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "formats/import/groups.h"
#include "formats/otf1/stream_events.h"
#include "formats/otf1/thread_events.h"
#include "otf2/conventions.h"

namespace waitscope::formats {
namespace otf1 {
namespace {

// Converts the processes of one file after another.
class Converter {
public:
    explicit Converter(Conversion& conversion) : conversion_(conversion), tree_(conversion.writer) {
        for (const Rank& rank : conversion.definitions.ranks) {
            const auto number = static_cast<uint32_t>(owners_.size());
            const otf2::NodeRef host = tree_.host(rank.host);
            owners_.push_back({number,
                               conversion.writer.add_process(fmt::format("Rank {}", number), host),
                               host, static_cast<uint32_t>(rank.threads.size())});
        }
    }

    void convert(const Path& file) {
        for_each_event(
            file, conversion_.problems, [&](Token process, uint64_t time, const Record& event) {
                if (const auto thread = threads_.find(process); thread != threads_.end()) {
                    thread->second.add(time, event);
                } else if (const auto stream = streams_.find(process); stream != streams_.end()) {
                    stream->second.add(time, event);
                } else {
                    add_first_event(process, time, event);
                }
            });
        for (auto& [token, thread] : threads_) {
            event_counts_[token] = thread.close();
        }
        threads_.clear();
        if (std::ranges::any_of(
                streams_, [](const auto& entry) { return entry.second.is_within_kernel(); })) {
            conversion_.problems.add(trace::ProblemKind::TruncatedFile, file.filename());
        }
        streams_.clear();
    }

    void define_locations() {
        for (const Rank& rank : conversion_.definitions.ranks) {
            std::ranges::for_each(rank.threads, [&](Token thread) { define_thread(thread); });
        }
        conversion_.devices.write(
            conversion_.writer, tree_, otf2::DeviceWriter::Calls::Regions,
            [&](otf2::StreamId stream) { return owners_[conversion_.ranks_of_streams[stream]]; });
    }

private:
    void add_first_event(Token token, uint64_t time, const Record& event) {
        const auto process = conversion_.definitions.processes.find(token);
        if (process == conversion_.definitions.processes.end() || event_counts_.contains(token)) {
            conversion_.problems.note(trace::ProblemKind::UnusableRecord, [&] {
                return fmt::format("an event of process {} in a file that is not that process's",
                                   token);
            });
        } else if (process->second.kind == Process::Kind::GpuStream) {
            streams_.try_emplace(token, conversion_, process->second)
                .first->second.add(time, event);
        } else {
            threads_.try_emplace(token, conversion_, token).first->second.add(time, event);
        }
    }

    void define_thread(Token token) {
        const Process& thread = conversion_.definitions.processes.at(token);
        const trace::LocationRef ref = otf2::location_of(thread.rank, thread.thread);
        const auto counted = event_counts_.find(token);
        const uint64_t events = counted != event_counts_.end()
                                    ? counted->second
                                    : ThreadEvents(conversion_, token).close();
        conversion_.writer.add_location(ref, thread.thread == 0 ? "Master thread" : thread.name,
                                        otf2::LocationType::CpuThread, events,
                                        owners_[thread.rank].process);
        conversion_.writer.write_translation(ref, {});
    }

    Conversion& conversion_;
    otf2::SystemTree tree_;
    std::vector<otf2::StreamOwner> owners_;  // By rank.
    // Those of the current file.
    std::map<Token, ThreadEvents> threads_;
    std::map<Token, StreamEvents> streams_;

    std::map<Token, uint64_t> event_counts_;
};

void define_groups(const Definitions& definitions, otf2::ArchiveWriter& writer) {
    otf2::define_conventions(writer);
    define_contingents(writer, definitions.thread_counts());
    std::vector<uint32_t> ranks(definitions.ranks.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    define_mpi_locations(writer, ranks);
}

std::set<std::string> notes_of(const Conversion& conversion) {
    if (conversion.mixed_waits == 0) {
        return {};
    }
    return {
        "OTF 1 does not say which sends a wait completes, so late receivers cannot be seen in " +
        counted(conversion.mixed_waits, "call") + " of MPI_Waitall with receives"};
}

Imported convert(const Path& master, const Path& directory, std::set<std::string> notes) {
    trace::Problems problems;
    const Definitions definitions(master, problems);
    otf2::ArchiveWriter writer(directory, definitions.processes.size());
    define_groups(definitions, writer);
    Conversion conversion{definitions,
                          writer,
                          problems,
                          Catalog(definitions, writer, problems),
                          Teams(definitions, writer, directory),
                          otf2::DeviceWriter(directory, import_buffer),
                          writer.string(master.stem())};
    Converter converter(conversion);
    for (const Path& file : definitions.event_files) {
        converter.convert(file);
    }
    const TimeRange& times = conversion.times;
    if (times.is_empty()) {
        throw Error(master.string() + " yields no events" +
                    (problems.empty() ? "" : ": " + problems.list().front().message()));
    }
    converter.define_locations();
    writer.set_clock({definitions.ticks_per_second, static_cast<uint64_t>(times.first),
                      static_cast<uint64_t>(times.last - times.first)});
    notes.merge(notes_of(conversion));
    otf2::set_lines(writer, trace::property::notes, notes);
    otf2::set_import_problems(writer, problems);
    writer.close();

    Imported imported = conversion.totals;
    imported.processes = definitions.ranks.size();
    imported.kernel_nanoseconds = std::llround(1e9 * static_cast<double>(conversion.kernel_ticks) /
                                               static_cast<double>(definitions.ticks_per_second));
    imported.notes.assign(notes.begin(), notes.end());
    imported.problems = problems.list();
    return imported;
}

}  // namespace
}  // namespace otf1

Imported convert_otf1(const Path& master, const Path& directory, std::set<std::string> notes) {
    return otf1::convert(master, directory, std::move(notes));
}

bool is_part_of_otf1(const Path& file) {
    const Path plain = file.extension() == ".z" ? file.stem() : file.filename();
    const bool has_such_ending = plain.extension() == ".def" || plain.extension() == ".events";
    std::error_code ignored;
    return has_such_ending &&
           std::filesystem::exists(file.parent_path() / (plain.stem().stem().string() + ".otf"),
                                   ignored);
}

}  // namespace waitscope::formats
