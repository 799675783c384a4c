#include "archive/snapshot.h"

#include <fmt/core.h>
#include <chrono>
#include <fstream>

#include "archive/families.h"
#include "archive/last_events.h"
#include "archive/parallel.h"
#include "archive/signs_of_life.h"
#include "archive/thread_copy.h"
#include "archive/unify.h"
#include "base/host.h"
#include "codec/wire.h"
#include "otf2/placing.h"
#include "record/device_layout.h"

namespace waitscope::archive {
namespace {

namespace fs = std::filesystem;
namespace layout = record::layout;
using trace::stopped::Life;

constexpr const char* recent_snapshot = "recent";

uint64_t unix_nanoseconds() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

// By the paths of their live files.
std::map<std::string, ThreadState> read_states(const Path& folder) {
    std::vector<Path> files = entries_of(folder);
    std::erase_if(files, [](const Path& file) { return file.extension() != layout::live_suffix; });
    std::vector<ThreadState> states(files.size());
    for_each_index(files.size(),
                   [&](size_t index) { states[index] = ThreadState::read(files[index]); });
    std::map<std::string, ThreadState> by_path;
    for (size_t index = 0; index < files.size(); ++index) {
        by_path.emplace(files[index], std::move(states[index]));
    }
    return by_path;
}

// A script that has started no worker yet is still worth a look.
std::vector<Journal> processes_so_far(const Path& folder) {
    std::vector<Journal> chosen = choose_processes(read_journals(folder));
    return chosen.empty() ? read_journals(folder) : chosen;
}

// One that nobody has waited for yet has no memory any more.
bool exists_here(uint64_t process_id) {
    uint64_t pages = 0;
    std::ifstream(fmt::format("/proc/{}/statm", process_id)) >> pages;
    return pages > 0;
}

// A mapped file is locked for as long as its process lives, but other hosts may not see that, and
// overlayfs lets go at once. None if nothing tells.
std::optional<Life> life_of(const Journal& journal, std::span<const ThreadState> threads,
                            const layout::Heartbeat& beat, uint64_t now) {
    const auto open = std::ranges::find_if(threads, &ThreadState::is_open);
    const auto thread = static_cast<uint32_t>(open - threads.begin());
    const Path file = journal.thread_file(thread, layout::live_suffix);
    Lock lock = open->header.is_mapped != 0 ? lock_on(file) : Lock::Unknown;
    // A thread that has ended since its state was read has let go of its lock.
    if (lock == Lock::Free && !ThreadState::read(file).is_open()) {
        return Life::Alive;
    }
    constexpr uint64_t two_beats = 500'000'000;
    const bool is_gone = journal.host == host_name() ? !exists_here(journal.process_id) &&
                                                           now > beat.unix_nanoseconds + two_beats
                                                     : is_overdue(beat, now);
    if (lock == Lock::Free && is_gone) {
        return Life::Dead;
    }
    if (is_overdue(beat, now)) {
        return Life::Silent;
    }
    return lock == Lock::Held || (beat.interval > 0 && !is_gone) ? std::optional(Life::Alive)
                                                                 : std::nullopt;
}

bool is_alive(const Journal& journal) {
    return journal.last_sign && journal.last_sign->life == Life::Alive;
}

}  // namespace

// The journals come last, since they define whatever the threads had used by then.
Snapshot::Snapshot(const RecordingFolder& folder) : folder_(folder), end_(unix_nanoseconds()) {
    is_running_ = folder.is_marked_as_running();
    std::map<std::string, ThreadState> states = read_states(folder.path());
    journals_ = processes_so_far(folder.path());
    for (const Journal& journal : journals_) {
        const auto take = [&](uint32_t thread) {
            return std::move(states[journal.thread_file(thread, layout::live_suffix)]);
        };
        Process& process = processes_.emplace_back();
        for (uint32_t thread = 0; thread < journal.threads; ++thread) {
            process.threads.push_back(take(thread));
        }
        process.device_log = take(layout::device_log);
    }
    if (!journals_.empty()) {
        judge_lives(end_);
    }
}

void Snapshot::judge_lives(uint64_t now) {
    std::vector<layout::Heartbeat> beats(journals_.size());
    std::vector<std::optional<Life>> lives(journals_.size());
    const bool is_marked = is_running_;
    for_each_index(journals_.size(), [&](size_t index) {
        const std::vector<ThreadState>& threads = processes_[index].threads;
        if (!journals_[index].has_exited && std::ranges::any_of(threads, &ThreadState::is_open)) {
            beats[index] = latest_beat(threads);
            lives[index] = life_of(journals_[index], threads, beats[index], now)
                               .value_or(is_marked ? Life::Alive : Life::Dead);
        }
    });
    note_last_signs(journals_, beats);
    is_running_ = is_running_ || std::ranges::count(lives, Life::Alive) > 0 || folder_.is_live();
    const Clocks clocks(assign_ranks(journals_));
    for (size_t index = 0; is_running_ && index < journals_.size(); ++index) {
        Journal& journal = journals_[index];
        if (lives[index]) {
            journal.last_sign = {*lives[index], beats[index].ticks};
        }
        if (lives[index] != Life::Alive) {
            continue;
        }
        const uint64_t oldest =
            date_threads(index, beats[index], {clocks.ticks_at(journal, now), 0, now});
        end_ = std::min(end_, oldest);
        ages_[journal.host] =
            std::max(ages_[journal.host], static_cast<double>(now - oldest) / 1e9);
    }
}

// This host's mapped files are up to date. Those without a heartbeat can only be taken to be.
uint64_t Snapshot::date_threads(size_t index, const layout::Heartbeat& latest,
                                const ClockReading& now) {
    Journal& journal = journals_[index];
    const bool is_here = journal.host == host_name();
    uint64_t oldest = now.unix_nanoseconds;
    for (ThreadState& thread : processes_[index].threads) {
        layout::Heartbeat& beat = thread.header.heartbeat;
        if (!thread.is_open()) {
            continue;
        }
        // A file that is not mapped has no position until the heartbeat first saves it.
        if (thread.header.position.progressed_at == 0) {
            thread.header.position = {.since = now.ticks, .progressed_at = now.ticks};
        }
        if (latest.interval == 0 || (is_here && thread.header.is_mapped != 0)) {
            journal.last_sign->ticks = beat.ticks = now.ticks;
        } else if (beat.interval > 0) {
            oldest = std::min(oldest, (beat.is_stalled != 0 ? latest : beat).unix_nanoseconds);
        }
    }
    return oldest;
}

bool Snapshot::has_events() const {
    return std::ranges::any_of(processes_, [](const Process& process) {
        return process.threads.front().header.committed > codec::chunk_header_size;
    });
}

std::optional<double> Snapshot::seconds_without_progress() const {
    std::optional<double> shortest;
    const Clocks clocks(assign_ranks(journals_));
    for (size_t index = 0; index < journals_.size(); ++index) {
        const Journal& journal = journals_[index];
        for (const ThreadState& thread : processes_[index].threads) {
            if (journal.last_sign && thread.is_open()) {
                const uint64_t until = is_alive(journal)
                                           ? valid_until(thread.header, *journal.last_sign)
                                           : clocks.ticks_at(journal, end_);
                const uint64_t ticks =
                    until - std::min(until, thread.header.position.progressed_at);
                const auto seconds =
                    static_cast<double>(ticks / clocks.ticks_per_nanosecond(journal) / 1e9);
                shortest = std::min(shortest.value_or(seconds), seconds);
            }
        }
    }
    return shortest;
}

std::vector<Journal> Snapshot::journals_until_end(const Path& folder) const {
    const Clocks clocks(assign_ranks(journals_));
    std::vector<Journal> copies = journals_;
    for (Journal& copy : copies) {
        const uint64_t end = clocks.ticks_at(copy, end_);
        copy.thread_folder = folder;
        if (is_running_ && is_alive(copy)) {
            copy.last_sign->ticks = end;
        }
        std::erase_if(copy.markers, [&](const JournalMarker& marker) { return marker.time > end; });
    }
    return copies;
}

void Snapshot::unify_copy(const std::vector<Journal>& copies, const Path& folder,
                          const char* kind) const {
    const otf2::ArchivePaths archive = otf2::archive_in(folder);
    const Path staging = folder / "staging";
    fs::create_directory(archive.folder());
    unify(copies, {folder_.failures(), folder_.notes(), kind}, archive, staging);
    otf2::move_archive(otf2::archive_in(staging), archive);
}

void Snapshot::write_whole(const Path& folder) const {
    const Clocks clocks(assign_ranks(journals_));
    const std::vector<Journal> copies = journals_until_end(folder);
    for_each_index(copies.size(), [&](size_t index) {
        const Journal& journal = journals_[index];
        const Process& process = processes_[index];
        const uint64_t end = clocks.ticks_at(journal, end_);
        for_each_index(journal.threads, [&](size_t number) {
            const auto thread = static_cast<uint32_t>(number);
            const uint64_t to = is_alive(copies[index]) ? copies[index].last_sign->ticks : end;
            copy_events({journal, thread, process.threads[thread]}, {.to = to}, copies[index]);
            if (std::error_code missing; journal.style == Style::Summary) {
                fs::copy_file(journal.thread_file(thread, layout::sums_suffix),
                              copies[index].thread_file(thread, layout::sums_suffix), missing);
            }
        });
        if (process.device_log.header.version != 0) {
            copy_events({journal, layout::device_log, process.device_log}, {.to = end},
                        copies[index]);
        }
    });
    unify_copy(copies, folder, trace::property::whole_snapshot);
}

void Snapshot::write_positions(const Path& folder) const {
    // Format 1 has no positions.
    if (processes_.front().threads.front().header.version == 1) {
        write_whole(folder);
        return;
    }
    std::vector<Journal> copies = journals_;
    for_each_index(copies.size(), [&](size_t index) {
        Journal& copy = copies[index];
        copy.thread_folder = folder;
        copy.style = Style::Contexts;
        copy.markers.clear();
        copy.throttled.clear();
        for (uint32_t thread = 0; thread < copy.threads; ++thread) {
            copy_position({journals_[index], thread, processes_[index].threads[thread]}, copy);
        }
    });
    unify_copy(copies, folder, recent_snapshot);
}

uint32_t Snapshot::write_recent(const Path& folder) const {
    constexpr size_t most_processes = 16;
    constexpr uint64_t most_chunks = 32;
    constexpr uint64_t longest_stretch = 60'000'000'000;
    const Ranks ranks = assign_ranks(journals_);
    const Clocks clocks(ranks);
    std::vector<size_t> living;
    for (const Rank& rank : ranks.ranks) {
        if (rank.journal != nullptr && is_alive(*rank.journal) &&
            rank.journal->style != Style::Summary) {
            living.push_back(rank.journal - journals_.data());
        }
    }
    std::vector<ThreadSource> sources;
    std::vector<Journal> copies;
    const size_t count = std::min(living.size(), most_processes);
    for (size_t chosen = 0; chosen < count && sources.size() < most_chunks; ++chosen) {
        const size_t index = living[chosen * living.size() / count];
        const Journal& journal = journals_[index];
        for (uint32_t thread = 0; thread < journal.threads; ++thread) {
            sources.push_back({journal, thread, processes_[index].threads[thread]});
        }
        Journal& copy = copies.emplace_back(journal);
        copy.thread_folder = folder;
        copy.last_sign->ticks = clocks.ticks_at(journal, end_);
        copy.markers.clear();
        for (auto& [number, module] : copy.modules) {
            module.date = 0;  // Its functions need no names, which would take long to find.
        }
    }
    if (copies.empty() || !has_events()) {
        return 0;
    }
    const uint64_t chunks = std::max<uint64_t>(2, most_chunks / sources.size());
    long double stretch = longest_stretch;
    for (const ThreadSource& source : sources) {
        const uint64_t end = clocks.ticks_at(source.journal, end_);
        if (const uint64_t start = start_of_last_chunks(source, chunks); start > 0) {
            stretch = std::min(stretch, (end - std::min(start, end)) /
                                            clocks.ticks_per_nanosecond(source.journal));
        }
    }
    for_each_index(sources.size(), [&](size_t index) {
        const Journal& journal = sources[index].journal;
        const uint64_t end = clocks.ticks_at(journal, end_);
        const auto length = static_cast<uint64_t>(stretch * clocks.ticks_per_nanosecond(journal));
        copy_events(sources[index], {end - std::min(end, length), end, chunks},
                    *std::ranges::find(copies, journal.path, &Journal::path));
    });
    unify_copy(copies, folder, recent_snapshot);
    return static_cast<uint32_t>(copies.size());
}

}  // namespace waitscope::archive
