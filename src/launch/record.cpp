#include "launch/record.h"

#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "archive/finish.h"
#include "base/error.h"
#include "launch/child.h"
#include "launch/output_claim.h"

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

std::string why_nothing(int status, const std::vector<std::string>& notes) {
    if (!notes.empty()) {
        return notes.front();
    }
    if (status != 0) {
        return fmt::format("the command failed with status {} before any MPI_Init was seen",
                           status);
    }
    return "no process was seen to call MPI_Init; waitscope records C and C++ programs that are "
           "dynamically linked to Open MPI, and started with its LD_PRELOAD intact";
}

void finish(const OutputClaim& claim, Recorded& recorded) {
    await_stragglers(claim.folder());
    const archive::Finished finished = archive::finish(claim.folder());
    if (!finished.has_archive) {
        claim.withdraw();
        recorded.warnings = {"nothing was recorded: " +
                             why_nothing(recorded.status, finished.notes)};
        return;
    }
    recorded.directory = claim.folder().directory();
    for (const std::string& note : finished.notes) {
        recorded.warnings.push_back("a program was not recorded: " + note);
    }
}

}  // namespace

Recorded record(const RecordOptions& options) {
    const Path executable = find_executable(options.command.front());
    const Path recorder = find_recorder();
    const std::optional<Job> job = starts_a_job(options.command) ? std::nullopt : enclosing_job();
    OutputClaim claim =
        options.output.empty()
            ? OutputClaim::fresh(
                  job && job->has_several_programs ? "job" : program_name(options.command), job)
            : OutputClaim::named(options.output, options.force, job);
    Recorded recorded;
    try {
        recorded.status =
            run_child(executable, options.command,
                      recording_environment(recorder, claim.folder().path(), options.map_files));
    } catch (const Error&) {
        claim.withdraw();
        throw;
    }
    const std::string directory = claim.folder().directory();
    try {
        const OutputClaim::Release release = claim.release();
        if (release == OutputClaim::Release::Last) {
            finish(claim, recorded);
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
