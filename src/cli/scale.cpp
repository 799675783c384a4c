#include <unistd.h>

#include "cli/analysed_input.h"
#include "cli/output_checks.h"
#include "report/page.h"
#include "report/scaling.h"

namespace waitscope::cli {
namespace {

using analysis::Scaling;

class Scale final : public Subcommand {
public:
    Scale() : Subcommand("scale", "Say what stops a program scaling, from runs of several sizes") {}

    void declare(Arguments& arguments) override {
        arguments.operands("TRACE", inputs_, 2,
                           "Traces or .cubex files of one program, in any order");
        arguments.flag("--weak", is_weak_, "The problem grows with the number of threads");
        arguments.path("--json", "FILE", json_path_, "Write the study; - is standard output");
        arguments.path("--html", "FILE", html_path_, "Write it as a page with plots");
        memory_.declare(arguments);
    }

    int run() override {
        if (!json_path_.empty() && !html_path_.empty() &&
            true_path(json_path_) == true_path(html_path_)) {
            throw WrongCall("two outputs cannot both go to " + json_path_);
        }
        std::optional<OutputFile> json;
        std::optional<OutputFile> html;
        open(json_path_, json);
        open(html_path_, html);
        memory_.start();
        const analysis::ScalingStudy study =
            analysis::study_scaling(load_runs(), is_weak_ ? Scaling::Weak : Scaling::Strong);
        if (json) {
            report::write_json(study, [&](std::string_view text) { json->write(text); });
            json->commit();
        }
        if (html) {
            report::write_html(study, [&](std::string_view text) { html->write(text); });
            html->commit();
        }
        if (json_path_ != "-" && html_path_ != "-") {
            print(report::describe(study, report::wants_colour(STDOUT_FILENO)));
        }
        return done;
    }

private:
    void open(const std::string& path, std::optional<OutputFile>& file) const {
        if (!path.empty()) {
            require_spared(inputs_, path);
            file.emplace(path);
        }
    }

    std::vector<analysis::Result> load_runs() const {
        std::vector<analysis::Result> runs;
        for (const std::string& input : inputs_) {
            const analysis::Result& run = runs.emplace_back(
                std::move(AnalysedInput({input}, {.makes_findings = false}, memory_).result()));
            if (run.run.is_difference || run.run.seconds <= 0) {
                throw Error(input + " has no length of a run, and scale needs that");
            }
            warn_of_problems(run, input + ": ");
            if (run.standstill.is_hung) {
                tell("warning: " + input + " did not run to its end");
            }
        }
        return runs;
    }

    std::vector<std::string> inputs_;
    bool is_weak_ = false;
    std::string json_path_;
    std::string html_path_;
    MemoryGuard memory_;
};

}  // namespace

std::unique_ptr<Subcommand> make_scale() {
    return std::make_unique<Scale>();
}

}  // namespace waitscope::cli
