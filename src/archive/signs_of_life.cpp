#include "archive/signs_of_life.h"

#include "archive/parallel.h"

namespace waitscope::archive {

namespace layout = record::layout;
using trace::stopped::Life;

layout::Heartbeat latest_beat(std::span<const ThreadState> threads) {
    layout::Heartbeat latest;
    for (const ThreadState& thread : threads) {
        const layout::Heartbeat& beat = thread.header.heartbeat;
        // Of one beat's copies, the one that is published most often tells when the next is due.
        if (thread.is_open() &&
            std::pair(beat.ticks, latest.interval) > std::pair(latest.ticks, beat.interval)) {
            latest = beat;
        }
    }
    return latest;
}

// The margin allows for a busy host, a slow file system, and clocks that disagree a little.
bool is_overdue(const layout::Heartbeat& beat, uint64_t now) {
    constexpr uint64_t margin = 3000;  // In milliseconds.
    return beat.interval > 0 &&
           now > beat.unix_nanoseconds + (2 * uint64_t{beat.interval} + margin) * 1'000'000;
}

void note_last_signs(std::vector<Journal>& journals, const std::vector<layout::Heartbeat>& beats) {
    uint64_t end_of_run = 0;
    for (const layout::Heartbeat& beat : beats) {
        end_of_run = std::max(end_of_run, beat.unix_nanoseconds);
    }
    for (size_t index = 0; index < journals.size(); ++index) {
        if (const layout::Heartbeat& beat = beats[index]; beat.ticks > 0) {
            Journal& journal = journals[index];
            journal.last_sign = {is_overdue(beat, end_of_run) ? Life::Dead : Life::Alive,
                                 beat.ticks};
            journal.readings.push_back(
                {beat.ticks, beat.monotonic_nanoseconds, beat.unix_nanoseconds});
        }
    }
}

void read_last_signs(std::vector<Journal>& journals) {
    std::vector<layout::Heartbeat> beats(journals.size());
    for_each_index(journals.size(), [&](size_t index) {
        const Journal& journal = journals[index];
        std::vector<ThreadState> threads;
        for (uint32_t thread = 0; !journal.has_exited && thread < journal.threads; ++thread) {
            threads.push_back(ThreadState::read(journal.thread_file(thread, layout::live_suffix)));
            if (!threads.back().is_open()) {
                threads.pop_back();
            }
        }
        beats[index] = latest_beat(threads);
    });
    note_last_signs(journals, beats);
}

}  // namespace waitscope::archive
