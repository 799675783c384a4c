#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "base/text.h"
#include "cli/common.h"
#include "cli/result_files.h"
#include "otf2/anchor.h"
#include "report/page.h"
#include "report/terminal.h"

namespace waitscope::cli {
namespace {

class Run final : public Subcommand {
public:
    Run() : Subcommand("run", "Run a command, record it, and say where it waits") {}

    void declare(Arguments& arguments) override { declare_record_options(arguments, options_); }

    int run() override {
        const launch::Recorded recorded = record_and_warn(options_);
        if (!recorded.directory) {
            return recorded.status;
        }
        try {
            diagnose(*recorded.directory);
        } catch (const std::exception& error) {
            tell(error.what());
            return recorded.status == 0 ? unusable : recorded.status;
        }
        return recorded.status;
    }

private:
    // Standard output is the program's.
    static void diagnose(const Path& directory) {
        const Path trace = otf2::archive_in(directory).anchor;
        const OpenTrace archive({trace});
        const analysis::Result result = analyze_trace(*archive, {.keeps_details = true});
        const std::string text = report::diagnosis(result, report::wants_colour(STDERR_FILENO));
        std::fputs(fmt::format("\n{}\n", text).c_str(), stderr);
        warn_of_problems(result);
        std::fputs(fmt::format("Trace: {}\n", printable(trace.string())).c_str(), stderr);
        const Path page = directory / report_name;
        if (std::filesystem::exists(page)) {
            tell(fmt::format(
                "warning: {} is in the way of the report; analyze --html writes it elsewhere",
                page.string()));
            return;
        }
        ResultFiles({"", "", page}).write({directory, result, &*archive});
        std::fputs(fmt::format("Report: {}\n", printable(page.string())).c_str(), stderr);
    }

    launch::RecordOptions options_;
};

}  // namespace

std::unique_ptr<Subcommand> make_run() {
    return std::make_unique<Run>();
}

}  // namespace waitscope::cli
