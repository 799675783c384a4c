#include <unistd.h>

#include <optional>

#include "cli/common.h"
#include "cli/result_files.h"
#include "formats/cube/cube.h"
#include "report/gate.h"
#include "report/page.h"
#include "report/terminal.h"

namespace waitscope::cli {
namespace {

using analysis::ClockCorrection;
using analysis::Patterns;

class Analyze final : public Subcommand {
public:
    Analyze() : Subcommand("analyze", "Find the waits in a trace") {}

    void declare(Arguments& arguments) override {
        arguments.operands(
            "TRACE", traces_, 1,
            "An OTF2 anchor file or its folder, a .cubex file, or what import takes");
        arguments.path("--json", "FILE", files_.json,
                       "Write the whole result; - is standard output");
        arguments.path("--html", "FILE", files_.html, "Write the report, as one page");
        arguments.path("--cube", "FILE", files_.cube, "Write it as CUBE4, for Cube");
        arguments.repeated("--fail-if", "CONDITION", conditions_,
                           "Exit with 3 if it holds, like 'mpi_latesender > 5%'");
        arguments.count("--threads", options_.threads, 1024, "Threads to use (default: all cores)");
        arguments.choice("--patterns", options_.patterns,
                         {{"all", Patterns::All}, {"scalasca", Patterns::Scalasca}},
                         "Find all waits, or only those that Scalasca finds");
        arguments.choice("--clock-correction", options_.clock_correction,
                         {{"auto", ClockCorrection::Auto}, {"off", ClockCorrection::Off}},
                         "Whether to correct clocks that disagree");
    }

    int run() override {
        const std::vector<report::Condition> conditions(conditions_.begin(), conditions_.end());
        ResultFiles files(files_);
        const analysis::Result result = load(conditions);
        files.write({traces_.front(), result, trace_ ? &**trace_ : nullptr});
        if (!files.takes_standard_output()) {
            print(report::diagnosis(result, report::wants_colour(STDOUT_FILENO)));
        }
        warn_of_problems(result);
        ExitStatus status = done;
        for (const report::Condition& condition : conditions) {
            if (const std::optional<std::string> breach = condition.test(result)) {
                tell("--fail-if " + *breach);
                status = check_failed;
            }
        }
        return status;
    }

private:
    template <class Metrics>
    static void require_known(const std::vector<report::Condition>& conditions,
                              const Metrics& of_the_input) {
        std::vector<std::string> names;
        names.reserve(of_the_input.size());
        for (const auto& metric : of_the_input) {
            names.push_back(metric.name);
        }
        for (const report::Condition& condition : conditions) {
            condition.require_known(names);
        }
    }

    // A condition may name a counter, which only the input's definitions tell.
    analysis::Result load(const std::vector<report::Condition>& conditions) {
        if (traces_.size() == 1 && formats::is_cube(traces_.front())) {
            analysis::Result result = formats::read_cube(traces_.front());
            require_known(
                conditions,
                std::span(result.profile.metrics).subspan(profile::built_in_metric_count));
            return result;
        }
        const OpenTrace& trace = trace_.emplace(std::vector<Path>(traces_.begin(), traces_.end()));
        options_.keeps_details = !files_.html.empty();
        require_known(conditions, (*trace).definitions().counters);
        return analyze_trace(*trace, options_);
    }

    std::vector<std::string> traces_;
    std::optional<OpenTrace> trace_;
    ResultPaths files_;
    std::vector<std::string> conditions_;
    analysis::Options options_;
};

}  // namespace

std::unique_ptr<Subcommand> make_analyze() {
    return std::make_unique<Analyze>();
}

}  // namespace waitscope::cli
