#include "report/words/stripped.h"

#include <fmt/format.h>

#include <set>

#include "trace/nameless.h"
#include "trace/python.h"

namespace waitscope::report {

std::string note_on_stripped_files(const analysis::Result& result) {
    const profile::Profile& profile = result.profile;
    std::set<std::string_view> files;
    const auto look_at = [&](profile::CallPathId path) {
        for (int frames = 0; frames < 2 && path != none<profile::CallPathId>; ++frames) {
            const trace::Region& region = profile.region_of(path);
            if (const auto nameless = trace::nameless_function(region);
                nameless && !trace::is_of_library(region)) {
                files.insert(nameless->file_name);
            }
            path = profile.paths[path].parent;
        }
    };
    for (const analysis::Finding& finding : result.findings) {
        look_at(finding.wait_path);
        for (const analysis::Contribution& part : finding.contributions) {
            if (20 * part.seconds >= finding.seconds) {
                look_at(part.path);
            }
        }
    }
    if (files.empty()) {
        return "";
    }
    const bool is_one = files.size() == 1;
    std::string fact =
        fmt::format("{} {} no symbols.", fmt::join(files, ", "), is_one ? "has" : "have");
    if (!result.run.has_build_ids) {
        return fact;
    }
    return fmt::format(
        "{} Install {} (-dbgsym or -debuginfo), or give --debug-dir, and analyse again: no new run "
        "is needed.",
        fact, is_one ? "its debug package" : "their debug packages");
}

}  // namespace waitscope::report
