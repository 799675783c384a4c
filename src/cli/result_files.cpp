#include "cli/result_files.h"

#include <set>

#include "base/error.h"
#include "cli/output_checks.h"
#include "formats/cube/cube.h"
#include "report/json.h"

namespace waitscope::cli {

ResultFiles::ResultFiles(const ResultPaths& paths, std::span<const std::string> inputs) {
    std::set<Path> taken;
    for (const auto& [path, file] : {std::pair(paths.json, &json_), std::pair(paths.cube, &cube_),
                                     std::pair(paths.html, &html_)}) {
        if (path.empty()) {
            continue;
        }
        if (!taken.insert(path == "-" ? Path(path) : true_path(path)).second) {
            throw WrongCall("two outputs cannot both go to " + path);
        }
        require_spared(inputs, path);
        file->emplace(path);
    }
    takes_standard_output_ = taken.contains("-");
}

void ResultFiles::write(const report::PageSubject& subject) {
    const analysis::Result& result = subject.result;
    if (json_) {
        report::write_json(result, [&](std::string_view text) { json_->write(text); });
        json_->commit();
    }
    if (cube_) {
        formats::write_cube(result, *cube_);
        cube_->commit();
    }
    if (html_) {
        report::write_html(subject, [&](std::string_view text) { html_->write(text); });
        html_->commit();
    }
}

}  // namespace waitscope::cli
