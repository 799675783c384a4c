#include "cli/common.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "analysis/analyze.h"
#include "archive/finish.h"
#include "base/error.h"
#include "base/text.h"
#include "formats/cube/cube.h"
#include "formats/import/import.h"
#include "report/html/html.h"
#include "report/progress_bar.h"
#include "report/terminal.h"

namespace waitscope::cli {
namespace {

double largest_share_of_events(const otf2::ArchiveReader& archive) {
    const trace::Definitions& definitions = archive.definitions();
    IdVector<trace::ProcessId, uint64_t> bytes(definitions.processes.size());
    uint64_t all = 0;
    uint64_t largest = 0;
    for (const trace::LocationId location : definitions.locations.ids()) {
        uint64_t& own = bytes[definitions.locations[location].process];
        own += archive.event_bytes(location);
        all += archive.event_bytes(location);
        largest = std::max(largest, own);
    }
    return all > 0 ? static_cast<double>(largest) / static_cast<double>(all) : 1;
}

}  // namespace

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
    if (recorded.directory && report::is_report(*recorded.directory / report_name)) {
        std::error_code ignored;
        std::filesystem::remove(*recorded.directory / report_name, ignored);  // Of an earlier run.
    }
    if (recorded.failure) {
        tell(*recorded.failure);
        recorded.status = recorded.status == 0 ? unusable : recorded.status;
    }
    return recorded;
}

Path OpenTrace::prepare(const std::vector<Path>& inputs) {
    const Path& first = inputs.front();
    if (formats::is_cube(first)) {
        throw Error(first.string() + " is a profile, and has no events; this needs a trace");
    }
    if (inputs.size() == 1 && archive::finish_if_needed(first)) {
        tell(fmt::format("made an archive of the unfinished recording {}", first.string()));
    }
    if (inputs.size() == 1 && !formats::is_importable(first)) {
        return first;
    }
    formats::import_traces(inputs, imported_.emplace().path());
    return imported_->path();
}

analysis::Result analyze_trace(const OpenTrace& trace, analysis::Options options,
                               MemoryGuard& memory, exchange::Exchange* exchange) {
    const otf2::ArchiveReader& archive = *trace;
    const bool is_first = exchange == nullptr || exchange->self() == 0;
    report::ProgressBar bar(is_first ? STDERR_FILENO : -1, "analysing");
    memory.begin_analysis({archive.definitions().processes.size(), largest_share_of_events(archive),
                           trace.is_imported(), options.keeps_details});
    options.progress = [&](double fraction) {
        memory.note_progress(fraction);
        bar.show(fraction);
    };
    return exchange != nullptr ? analysis::analyze_partition(archive, options, *exchange)
                               : analysis::analyze(archive, options);
}

analysis::Result load_result(const Path& input, MemoryGuard& memory) {
    return formats::is_cube(input) ? formats::read_cube(input)
                                   : analyze_trace(OpenTrace({input}), {}, memory);
}

void warn_of_problems(const analysis::Result& result, const std::string& lead) {
    for (const std::string& note : result.run.notes) {
        tell(fmt::format("warning: {}{}", lead, note));
    }
    for (const trace::Problem& problem : result.problems) {
        if (!report::is_part_of_diagnosis(problem)) {
            tell(fmt::format("warning: {}{}", lead, problem.message()));
        }
    }
}

}  // namespace waitscope::cli
