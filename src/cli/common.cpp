#include "cli/common.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "analysis/analyze.h"
#include "archive/finish.h"
#include "base/text.h"
#include "report/progress_bar.h"
#include "report/terminal.h"

namespace waitscope::cli {

void print(std::string_view text) {
    OutputFile out("-");
    out.write(text);
    out.commit();
}

void tell(std::string_view message) {
    std::fputs(fmt::format("waitscope: {}\n", printable(message)).c_str(), stderr);
}

launch::Recorded record_and_warn(const launch::RecordOptions& options) {
    launch::Recorded recorded = launch::record(options);
    for (const std::string& warning : recorded.warnings) {
        tell(warning);
    }
    if (recorded.failure) {
        tell(*recorded.failure);
        recorded.status = recorded.status == 0 ? unusable : recorded.status;
    }
    return recorded;
}

otf2::ArchiveReader open_trace(const Path& trace) {
    if (archive::finish_if_needed(trace)) {
        tell(fmt::format("made an archive of the unfinished recording {}", trace.string()));
    }
    return otf2::ArchiveReader(trace);
}

analysis::Result analyze_trace(const Path& trace, analysis::Options options) {
    const otf2::ArchiveReader archive = open_trace(trace);
    report::ProgressBar bar(STDERR_FILENO, "analysing");
    options.progress = [&](double fraction) { bar.show(fraction); };
    return analysis::analyze(archive, options);
}

void warn_of_problems(const analysis::Result& result) {
    for (const std::string& note : result.run.notes) {
        tell("warning: " + note);
    }
    for (const trace::Problem& problem : result.problems) {
        if (!report::is_part_of_diagnosis(problem)) {
            tell("warning: " + problem.message());
        }
    }
}

}  // namespace waitscope::cli
