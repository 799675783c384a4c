#include "cli/common.h"

#include <unistd.h>

#include <fmt/format.h>
#include <cstdio>

#include "base/error.h"
#include "base/text.h"
#include "cli/live.h"
#include "report/html/html.h"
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
    launch::Recorded recorded = launch::record(
        options, [&](const Path& directory) { watch_for_hangs(directory, options.hang_after); });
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

std::unique_ptr<analysis::Analysis> analyze_trace(const OpenTrace& trace, analysis::Options options,
                                                  const MemoryGuard& memory,
                                                  exchange::Exchange* exchange) {
    const bool is_first = exchange == nullptr || exchange->self() == 0;
    report::ProgressBar bar(is_first ? STDERR_FILENO : -1, "analysing");
    options.budget = memory.budget();
    options.progress = [&](double fraction) { bar.show(fraction); };
    return std::make_unique<analysis::Analysis>(*trace, std::move(options), exchange);
}

void require_region(const profile::Profile& profile, const std::string& name) {
    constexpr size_t most_suggestions = 3;
    std::vector<std::string> names;
    for (const trace::Region& region : profile.regions) {
        if (profile::is_named(region, name)) {
            return;
        }
        names.push_back(region.name.substr(0, region.name.find('(', 1)));
    }
    // A name that holds the wanted one, as with a namespace before it, is nearer than any
    // misspelling.
    std::vector<std::string> suggestions;
    for (const std::string& each : names) {
        if (contains(each, name) && suggestions.size() < most_suggestions &&
            std::ranges::count(suggestions, each) == 0) {
            suggestions.push_back(each);
        }
    }
    if (suggestions.empty()) {
        suggestions.push_back(nearest(name, names));
    }
    throw WrongCall(fmt::format("there is no region {}; did you mean {}?", name,
                                fmt::join(suggestions, " or ")));
}

void declare_live(Arguments& arguments, bool& is_live) {
    arguments.flag("--live", is_live, "Take what a running job has recorded so far");
}

void declare_debug_folders(Arguments& arguments, std::vector<std::string>& folders) {
    arguments.repeated("--debug-dir", "DIR", folders,
                       "Name stripped functions from the debug files under it");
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
