#include <unistd.h>

#include <optional>

#include "cli/common.h"
#include "report/json.h"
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
        arguments.operands("TRACE", traces_, 1,
                           "An OTF2 anchor file or its folder, or what import takes");
        arguments.path("--json", "FILE", json_, "Write the whole result; - is standard output");
        arguments.count("--threads", options_.threads, 1024, "Threads to use (default: all cores)");
        arguments.choice("--patterns", options_.patterns,
                         {{"all", Patterns::All}, {"scalasca", Patterns::Scalasca}},
                         "Find all waits, or only those that Scalasca finds");
        arguments.choice("--clock-correction", options_.clock_correction,
                         {{"auto", ClockCorrection::Auto}, {"off", ClockCorrection::Off}},
                         "Whether to correct clocks that disagree");
    }

    int run() override {
        // Opened first, so that a bad path does not cost a long analysis.
        std::optional<OutputFile> json;
        if (!json_.empty()) {
            json.emplace(json_);
        }
        const analysis::Result result =
            analyze_trace(*OpenTrace({traces_.begin(), traces_.end()}), options_);
        if (json) {
            report::write_json(result, [&](std::string_view text) { json->write(text); });
            json->commit();
        }
        if (json_ != "-") {
            print(report::diagnosis(result, report::wants_colour(STDOUT_FILENO)));
        }
        warn_of_problems(result);
        return done;
    }

private:
    std::vector<std::string> traces_;
    std::string json_;
    analysis::Options options_;
};

}  // namespace

std::unique_ptr<Subcommand> make_analyze() {
    return std::make_unique<Analyze>();
}

}  // namespace waitscope::cli
