#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "base/text.h"
#include "cli/common.h"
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
            diagnose(otf2::archive_in(*recorded.directory).anchor);
        } catch (const std::exception& error) {
            tell(error.what());
            return recorded.status == 0 ? unusable : recorded.status;
        }
        return recorded.status;
    }

private:
    // Standard output is the program's.
    static void diagnose(const Path& trace) {
        const analysis::Result result = analyze_trace(*OpenTrace({trace}), {});
        const std::string text = report::diagnosis(result, report::wants_colour(STDERR_FILENO));
        std::fputs(fmt::format("\n{}\n", text).c_str(), stderr);
        warn_of_problems(result);
        std::fputs(fmt::format("Trace: {}\n", printable(trace.string())).c_str(), stderr);
    }

    launch::RecordOptions options_;
};

}  // namespace

std::unique_ptr<Subcommand> make_run() {
    return std::make_unique<Run>();
}

}  // namespace waitscope::cli
