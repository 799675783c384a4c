#include "launch/record.h"

#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "archive/finish.h"
#include "base/error.h"
#include "filter/filter.h"
#include "launch/child.h"
#include "launch/companion.h"
#include "launch/output_claim.h"
#include "launch/reach.h"

namespace waitscope::launch {
namespace {

// A launcher that was killed leaves its ranks to notice that, and to end by themselves.
void await_stragglers(const archive::RecordingFolder& folder) {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 10s;
    while (folder.is_live() && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(50ms);
    }
}

std::string why_nothing(const Command& command, int status, const std::vector<std::string>& notes) {
    if (!notes.empty()) {
        return notes.front();
    }
    if (const std::optional<std::string> why = why_out_of_reach(command)) {
        return *why;
    }
    if (status != 0) {
        return fmt::format("the command failed with status {} before any parallel work was seen",
                           status);
    }
    return "no process was seen to use MPI, OpenMP, threads or annotations; MPI must be linked "
           "dynamically, and the program started with its LD_PRELOAD intact";
}

int run_command(const Path& executable, const Path& recorder, const Path& folder,
                const RecordOptions& options, std::vector<std::string>& warnings) {
    const Variables variables = recording_variables(recorder, folder, options);
    const Ending ending =
        run_child(executable, options.command, environment_with(variables), options.timeout);
    if (ending.has_timed_out) {
        warnings.push_back(
            fmt::format("the command was ended after its --timeout of {} s", options.timeout));
    }
    return ending.has_timed_out && ending.status == 0 ? 128 + SIGTERM : ending.status;
}

void finish(const Command& command, const OutputClaim& claim, Recorded& recorded) {
    await_stragglers(claim.folder());
    const archive::Finished finished = archive::finish(claim.folder());
    if (!finished.has_archive) {
        claim.withdraw();
        recorded.warnings.push_back("nothing was recorded: " +
                                    why_nothing(command, recorded.status, finished.notes));
        return;
    }
    recorded.directory = claim.folder().directory();
    for (const std::string& note : finished.notes) {
        recorded.warnings.push_back("a program was not recorded: " + note);
    }
}

}  // namespace

Recorded record(const RecordOptions& options, const Watch& watch_for_hangs) {
    const Path executable = find_executable(options.command.front());
    const Path recorder = find_recorder();
    if (!options.filter.empty()) {
        filter::read_filter(options.filter);  // A mistake in it should not cost a run.
    }
    const std::optional<Job> job = starts_a_job(options.command) ? std::nullopt : enclosing_job();
    OutputClaim claim =
        options.output.empty()
            ? OutputClaim::fresh(
                  job && job->has_several_programs ? "job" : program_name(options.command), job)
            : OutputClaim::named(options.output, options.force, job);
    Recorded recorded;
    try {
        std::optional<Companion> watch;
        if (options.hang_after > 0 && (!job || job->rank == 0)) {
            watch.emplace([&] { watch_for_hangs(claim.folder().directory()); });
        }
        recorded.status =
            run_command(executable, recorder, claim.folder().path(), options, recorded.warnings);
    } catch (const Error&) {
        claim.withdraw();
        throw;
    }
    const std::string directory = claim.folder().directory();
    try {
        if (recorded.status != 0) {
            claim.folder().add_failure(fmt::format("it ended with status {}", recorded.status));
        }
        const OutputClaim::Release release = claim.release();
        if (release == OutputClaim::Release::Last) {
            finish(options.command, claim, recorded);
        } else if (release == OutputClaim::Release::OthersUnseen) {
            recorded.warnings = {
                fmt::format("not all of the job's ranks have recorded into {0}; if no "
                            "other does, `waitscope analyze {0}` takes what is there",
                            directory)};
        } else if (release == OutputClaim::Release::Vanished) {
            recorded.failure =
                fmt::format("the recording in {} was removed while the command ran", directory);
        }
    } catch (const std::exception& error) {
        recorded.failure = fmt::format(
            "{}; the recording is kept, and `waitscope analyze {}` "
            "finishes it",
            error.what(), directory);
    }
    return recorded;
}

}  // namespace waitscope::launch
