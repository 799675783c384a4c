#include "archive/event_files.h"

#include "archive/parallel.h"
#include "archive/summary_events.h"

namespace waitscope::archive {
namespace {

EventFileFacts complete_thread(const Journal& journal, uint32_t thread, const Clocks& clocks,
                               const Path& events) {
    const Path recorded = journal.thread_file(thread, record::layout::events_suffix);
    if (std::filesystem::exists(recorded)) {
        std::filesystem::rename(recorded, events);
    }
    const Parting parting{journal.last_sign, clocks.ticks_per_nanosecond(journal),
                          journal.style != Style::Regions};
    EventFileFacts facts = complete_event_file(
        events, journal.thread_file(thread, record::layout::live_suffix), parting);
    if (journal.style == Style::Summary) {
        write_summary_events(journal, thread, events, facts);
    }
    if (facts.events > 0) {
        const std::vector<codec::ClockOffset> offsets = clocks.offsets(journal);
        codec::ClockInterpolator archive_time(offsets);
        facts.first_time = archive_time(facts.first_time);
        facts.last_time = archive_time(facts.last_time);
    }
    return facts;
}

}  // namespace

EventFiles complete_event_files(const Ranks& ranks, const Clocks& clocks,
                                const otf2::ArchivePaths& archive) {
    const std::vector<RankThread> threads = ranks.all_threads();
    EventFiles files(ranks.ranks.size());
    for (const RankThread& thread : threads) {
        files[thread.rank].emplace_back();
    }
    for_each_index(threads.size(), [&](size_t index) {
        const auto [journal, rank, thread] = threads[index];
        const Path events = archive.events(location_of(rank, thread));
        if (journal != nullptr) {
            files[rank][thread] = complete_thread(*journal, thread, clocks, events);
        } else if (ranks.absent_have_files) {
            complete_event_file(events, "");
        }
    });
    return files;
}

TimeExtent extent_of(const EventFiles& files) {
    TimeExtent extent;
    for (const std::vector<EventFileFacts>& of_rank : files) {
        for (const EventFileFacts& file : of_rank) {
            if (file.events > 0) {
                extent.include({file.first_time, file.last_time});
            }
        }
    }
    return extent;
}

}  // namespace waitscope::archive
