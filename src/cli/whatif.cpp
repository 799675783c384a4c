#include <fmt/core.h>
#include <unistd.h>

#include "analysis/replay/what_if.h"
#include "cli/common.h"
#include "cli/output_checks.h"
#include "cli/values.h"
#include "report/page.h"
#include "report/what_if.h"

namespace waitscope::cli {
namespace {

// A function's name may hold an equals sign itself, as C++'s operators do.
analysis::WhatIf::Scaling parse_scaling(const std::string& text) {
    const size_t split = text.rfind('=');
    const std::optional<double> factor =
        factor_in(split == std::string::npos ? "" : std::string_view(text).substr(split + 1));
    if (!factor || split == 0) {
        throw WrongCall(
            fmt::format("--scale {} is not like solve=0.5, with a factor from 0 to 1000000", text));
    }
    return {text.substr(0, split), *factor};
}

class WhatIf final : public Subcommand {
public:
    WhatIf() : Subcommand("whatif", "Predict the run time after a change, by a replay") {}

    void declare(Arguments& arguments) override {
        arguments.operands("TRACE", traces_, 1,
                           "An OTF2 anchor file or its folder, or what import takes");
        arguments.repeated("--balance", "FUNCTION", question_.balanced,
                           "Share its work out evenly in each step");
        arguments.repeated("--scale", "FUNCTION=FACTOR", scalings_,
                           "Multiply its time, like solve=0.5");
        arguments.parsed("--ranks", "LIST", "Balance and scale only on these ranks, like 0,4-7",
                         [&](const std::string& text) { return parse_ranks(text, ranks_); });
        arguments.flag("--ideal-network", question_.has_ideal_network,
                       "Let MPI's calls take no time but for their waits");
        arguments.path("--json", "FILE", json_path_, "Write the result; - is standard output");
        declare_debug_folders(arguments, debug_folders_);
        memory_.declare(arguments);
    }

    int run() override {
        for (const std::string& text : scalings_) {
            question_.scaled.push_back(parse_scaling(text));
        }
        std::optional<OutputFile> json;
        if (!json_path_.empty()) {
            require_spared(traces_, json_path_);
            json.emplace(json_path_);
        }
        const report::RunTimes times = predict();
        if (json) {
            report::write_json(times, [&](std::string_view text) { json->write(text); });
            json->commit();
        }
        if (json_path_ != "-") {
            print(report::describe(times, report::wants_colour(STDOUT_FILENO)));
        }
        return done;
    }

private:
    report::RunTimes predict() {
        memory_.start();
        const OpenTrace trace({traces_.begin(), traces_.end()}, debug_folders_);
        choose_ranks((*trace).definitions().processes.size());
        const auto analysis = analyze_trace(trace, {.makes_findings = false}, memory_);
        const analysis::Result& result = analysis->result();
        if (result.run.is_summary) {
            throw Error(traces_.front() + " is a summary, and has no events to replay");
        }
        for (const std::string& function : question_.balanced) {
            require_region(result.profile, function);
        }
        for (const analysis::WhatIf::Scaling& scaling : question_.scaled) {
            require_region(result.profile, scaling.function);
        }
        const analysis::Answer answer = analysis::predict(
            analysis->partition(), analysis->tables().states, result.profile, question_);
        warn_of_problems(result);
        if (answer.has_no_sharers) {
            tell(fmt::format("warning: {}; --scale can tell what less of it would gain",
                             report::why_nothing_was_balanced));
        }
        return {result.run.seconds, result.run.seconds + answer.change};
    }

    void choose_ranks(size_t count) {
        require_ranks(ranks_, count);
        question_.is_rank_chosen.assign(count, ranks_.empty());
        for (const auto& [first, last] : ranks_) {
            for (size_t rank = first; rank <= last && rank < count; ++rank) {
                question_.is_rank_chosen[rank] = true;
            }
        }
    }

    std::vector<std::string> traces_;
    analysis::WhatIf question_;
    std::vector<std::string> scalings_;
    RankRanges ranks_;
    std::string json_path_;
    std::vector<std::string> debug_folders_;
    MemoryGuard memory_;
};

}  // namespace

std::unique_ptr<Subcommand> make_whatif() {
    return std::make_unique<WhatIf>();
}

}  // namespace waitscope::cli
