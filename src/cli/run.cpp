#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "base/error.h"
#include "base/text.h"
#include "cli/analysed_input.h"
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

    void declare(Arguments& arguments) override {
        patterns_.declare(arguments);
        declare_record_options(arguments, options_);
        memory_.declare(arguments);
    }

    int run() override {
        patterns_.read();
        const launch::Recorded recorded = record_and_warn(options_);
        if (!recorded.directory) {
            return recorded.status;
        }
        const int status_of_failure = recorded.status == 0 ? unusable : recorded.status;
        try {
            memory_.start({.exit_status = status_of_failure});
            diagnose(*recorded.directory);
        } catch (const std::exception& error) {
            tell(message_of(error));
            return status_of_failure;
        }
        return has_bad_pattern_ && recorded.status == 0 ? wrong_call : recorded.status;
    }

private:
    // A pattern's bad row must not cost the diagnosis of a run.
    void add_patterns(analysis::Analysis& analysis) {
        try {
            patterns_.add_to(analysis.result(), &analysis, memory_);
        } catch (const WrongCall& mistake) {
            tell(mistake.what());
            has_bad_pattern_ = true;
        }
    }

    // Standard output is the program's.
    void diagnose(const Path& directory) {
        const Path trace = otf2::archive_in(directory).anchor;
        std::fputs(fmt::format("\nTrace: {}\n", printable(trace.string())).c_str(), stderr);
        const OpenTrace archive({trace});
        const auto analysis = analyze_trace(archive, {.keeps_timeline = true}, memory_);
        add_patterns(*analysis);
        const analysis::Result& result = analysis->result();
        const std::string text = report::diagnosis(result, report::wants_colour(STDERR_FILENO));
        std::fputs(fmt::format("\n{}\n", text).c_str(), stderr);
        warn_of_problems(result);
        const Path page = directory / report_name;
        if (std::filesystem::exists(page)) {
            tell(fmt::format(
                "warning: {} is in the way of the report; analyze --html writes it elsewhere",
                page.string()));
            return;
        }
        const report::TraceParts parts = report::digest_trace(*analysis);
        ResultFiles({"", "", page}).write({directory, result, &parts});
        std::fputs(fmt::format("Report: {}\n", printable(page.string())).c_str(), stderr);
    }

    launch::RecordOptions options_;
    PatternFiles patterns_;
    bool has_bad_pattern_ = false;
    MemoryGuard memory_;
};

}  // namespace

std::unique_ptr<Subcommand> make_run() {
    return std::make_unique<Run>();
}

}  // namespace waitscope::cli
