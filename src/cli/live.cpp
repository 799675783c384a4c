#include "cli/live.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "archive/finish.h"
#include "archive/parallel.h"
#include "archive/snapshot.h"
#include "base/text.h"
#include "cli/common.h"
#include "report/page.h"
#include "report/phrases.h"

namespace waitscope::cli {
namespace {

using archive::RecordingFolder;
using archive::Snapshot;

void sleep_for(double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

// Calls look(snapshot). Nothing keeps the run from ending meanwhile, and its files are then moved.
// So this returns false, once the archive is made, if what was read may be incomplete.
template <class Look>
bool look_at(const RecordingFolder& folder, Look&& look) {
    archive::stay_offline();
    try {
        archive::run_on_threads(0, [&] { look(Snapshot(folder)); });
    } catch (const std::exception&) {
        if (!folder.is_being_finished()) {
            throw;
        }
    }
    if (folder.is_being_finished()) {
        folder.await_lock();
        return false;
    }
    return true;
}

analysis::Result analyse(const Path& archive, bool with_steps, const store::Budget& budget) {
    const otf2::ArchiveReader reader(archive);
    return analysis::Analysis(reader, {.makes_findings = with_steps, .budget = budget})
        .take_result();
}

report::Pace pace_of(const analysis::Result& result, uint32_t processes) {
    return {result.efficiency.seconds, processes, result.steps, result.efficiency.overall.parallel};
}

std::optional<report::Pace> recent_pace(const Snapshot& snapshot, const store::Budget& budget) {
    const TemporaryFolder folder;
    const uint32_t processes = snapshot.write_recent(folder.path());
    return processes > 0 ? std::optional(pace_of(analyse(folder.path(), true, budget), processes))
                         : std::nullopt;
}

report::Status status_of(const Snapshot& snapshot, const store::Budget& budget) {
    report::Status status{snapshot.is_running(), snapshot.is_empty(), {}, snapshot.ages(), {}};
    if (snapshot.is_empty()) {
        return status;
    }
    const TemporaryFolder folder;
    snapshot.write_positions(folder.path());
    status.result = analyse(folder.path(), false, budget);
    if (status.is_running && !status.result.standstill.is_hung) {
        status.pace = recent_pace(snapshot, budget);
    }
    return status;
}

report::Status status_of_archive(const Path& trace, const store::Budget& budget) {
    const OpenTrace archive({trace});
    report::Status status;
    status.result = analysis::Analysis(*archive, {.budget = budget}).take_result();
    if (!status.result.standstill.is_hung) {
        status.pace = pace_of(status.result, status.result.run.ranks);
    }
    return status;
}

}  // namespace

// A job takes a moment to start its ranks. One that seems to be over may be on hosts whose locks
// cannot be seen, so its recording is left alone too.
bool take_snapshot(const Path& trace, std::optional<TemporaryFolder>& folder) {
    constexpr int most_attempts = 100;
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
        const std::optional<RecordingFolder> recording = archive::unfinished_recording_at(trace);
        bool is_running = false;
        const auto write = [&](const Snapshot& snapshot) {
            is_running = snapshot.is_running();
            if (snapshot.has_events()) {
                snapshot.write_whole(folder.emplace().path());
            }
        };
        if (!recording || !look_at(*recording, write)) {
            folder.reset();
            return false;
        }
        if (folder) {
            return true;
        }
        if (!is_running) {
            break;
        }
        sleep_for(0.1);
    }
    throw Error(fmt::format("nothing has been recorded in {} so far", trace.string()));
}

report::Status status_of(const Path& trace, const store::Budget& budget) {
    report::Status status;
    const std::optional<RecordingFolder> recording = archive::unfinished_recording_at(trace);
    const auto look = [&](const Snapshot& snapshot) { status = status_of(snapshot, budget); };
    if (!recording || !look_at(*recording, look)) {
        return status_of_archive(trace, budget);
    }
    if (status.is_empty && !status.is_running) {
        throw Error(fmt::format("{} is from a run in which nothing was recorded", trace.string()));
    }
    return status;
}

// It looks again only when the time could be up, so that a job that moves is hardly disturbed.
void watch_for_hangs(const Path& directory, double seconds) {
    constexpr double shortest_pause = 0.25;
    archive::stay_offline();
    const RecordingFolder folder(directory);
    bool has_told = false;
    for (double pause = seconds;;) {
        sleep_for(std::max(pause, shortest_pause));
        pause = seconds;
        try {
            const Snapshot snapshot(folder);
            const double stood = snapshot.seconds_without_progress().value_or(0);
            pause = stood < seconds ? seconds - stood : seconds;
            if (!std::exchange(has_told, stood >= seconds) && has_told) {
                const std::string text =
                    report::describe(status_of(snapshot, {}), report::wants_colour(STDERR_FILENO));
                tell(fmt::format("nothing has progressed for {}; the job is left running",
                                 report::duration_phrase(stood)));
                std::fputs(fmt::format("\n{}\n", text).c_str(), stderr);
            }
        } catch (const std::exception& error) {
            tell("--hang-after: " + message_of(error));
        }
    }
}

}  // namespace waitscope::cli
