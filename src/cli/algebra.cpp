// diff, merge, mean and cut.

#include "profile/algebra.h"

#include <fmt/core.h>
#include <unistd.h>

#include "analysis/summary/of_profile.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/analysed_input.h"
#include "cli/common.h"
#include "cli/result_files.h"
#include "profile/alignment.h"
#include "report/comparison.h"
#include "report/page.h"
#include "report/terminal.h"

namespace waitscope::cli {
namespace {

using analysis::Patterns;
using analysis::Result;
using profile::Profile;

// `sources` are the runs whose length and efficiency it has, if any.
Result result_of(Profile profile, std::span<const Result> sources) {
    Result result;
    result.profile = std::move(profile);
    analysis::describe_run(result);
    if (!sources.empty()) {
        analysis::take_measured_figures(result, sources);
    }
    analysis::list_findings(result);
    return result;
}

class Algebra : public Subcommand {
public:
    Algebra(const char* its_name, const char* its_summary, int fewest, int most)
        : Subcommand(its_name, its_summary), fewest_(fewest), most_(most) {}

    void declare(Arguments& arguments) override {
        arguments.operands("INPUT", inputs_, fewest_, "Traces or .cubex files");
        arguments.path("-o,--output", "FILE", files_.cube, "Write the result as CUBE4");
        arguments.path("--json", "FILE", files_.json,
                       "Write the result as JSON; - is standard output");
        patterns_.declare(arguments);
        memory_.declare(arguments);
    }

    int run() override {
        if (std::ssize(inputs_) > most_) {
            throw WrongCall(fmt::format("{} takes {}", name, counted(most_, "input")));
        }
        patterns_.read();
        memory_.start();
        ResultFiles files(files_, inputs_);
        std::vector<Result> results;
        std::vector<Profile> profiles;
        for (const std::string& input : inputs_) {
            AnalysedInput analysed({input}, {.keeps_timeline = patterns_.need_timeline()}, memory_);
            patterns_.add_to(analysed.result(), analysed.analysis(), memory_);
            warn_of_problems(results.emplace_back(std::move(analysed.result())), input + ": ");
            profiles.push_back(std::move(results.back().profile));
        }
        profile::align_profiles(profiles);
        Result result = compute(profiles, results);
        const auto finds_all = [](const Result& each) { return each.patterns == Patterns::All; };
        result.patterns =
            std::ranges::any_of(results, finds_all) ? Patterns::All : Patterns::Scalasca;
        const auto is_difference = [](const Result& each) { return each.run.is_difference; };
        if (!result.compared.empty() || std::ranges::any_of(results, is_difference)) {
            result.run.is_difference = true;
            result.findings.clear();
        }
        files.write({name, result});
        if (!files.takes_standard_output()) {
            print(describe(result, profiles, results));
        }
        return done;
    }

protected:
    // `results` are without their profiles.
    virtual Result compute(const std::vector<Profile>& profiles,
                           const std::vector<Result>& results) = 0;
    virtual std::string describe(const Result& result, std::vector<Profile>& /*profiles*/,
                                 std::vector<Result>& /*results*/) {
        return report::diagnosis(result, report::wants_colour(STDOUT_FILENO));
    }

private:
    int fewest_;
    int most_;
    MemoryGuard memory_;
    std::vector<std::string> inputs_;
    ResultPaths files_;
    PatternFiles patterns_;
};

class Diff final : public Algebra {
public:
    Diff() : Algebra("diff", "Say whether a change helped: diff BEFORE AFTER", 2, 2) {}

private:
    Result compute(const std::vector<Profile>& profiles,
                   const std::vector<Result>& results) override {
        Result result = result_of(profile::difference(profiles[0], profiles[1]), {});
        result.run.seconds = results[0].run.seconds - results[1].run.seconds;
        const analysis::Factors& before = results[0].efficiency.overall;
        const analysis::Factors& after = results[1].efficiency.overall;
        result.efficiency.overall = {before.parallel - after.parallel,
                                     before.load_balance - after.load_balance,
                                     before.communication - after.communication};
        result.compared = {{results[0].run, results[0].efficiency},
                           {results[1].run, results[1].efficiency}};
        return result;
    }

    std::string describe(const Result& /*result*/, std::vector<Profile>& profiles,
                         std::vector<Result>& results) override {
        results[0].profile = std::move(profiles[0]);
        results[1].profile = std::move(profiles[1]);
        return report::comparison(results[0], results[1], report::wants_colour(STDOUT_FILENO));
    }
};

class Mean final : public Algebra {
public:
    Mean() : Algebra("mean", "Average several results", 1, INT32_MAX) {}

private:
    Result compute(const std::vector<Profile>& profiles,
                   const std::vector<Result>& results) override {
        return result_of(profile::mean(profiles), results);
    }
};

class Merge final : public Algebra {
public:
    Merge() : Algebra("merge", "Put the metrics of several results into one", 1, INT32_MAX) {}

private:
    Result compute(const std::vector<Profile>& profiles,
                   const std::vector<Result>& results) override {
        size_t timed = profiles.size() - 1;
        while (timed > 0 && profiles[timed].total("time"_metric) == 0) {
            --timed;
        }
        return result_of(profile::merge(profiles), {&results[timed], 1});
    }
};

class CutTree final : public Algebra {
public:
    CutTree() : Algebra("cut", "Keep or fold away parts of the call tree", 1, 1) {}

    void declare(Arguments& arguments) override {
        Algebra::declare(arguments);
        arguments.repeated("-r,--root", "REGION", roots_, "Keep only what lies under this region");
        arguments.repeated("-p,--prune", "REGION", pruned_, "Charge this region to its callers");
    }

    int run() override {
        if (roots_.empty() && pruned_.empty()) {
            throw WrongCall("cut needs --root REGION or --prune REGION");
        }
        return Algebra::run();
    }

private:
    Result compute(const std::vector<Profile>& profiles,
                   const std::vector<Result>& results) override {
        for (const std::vector<std::string>* names : {&roots_, &pruned_}) {
            for (const std::string& wanted : *names) {
                require_region(profiles.front(), wanted);
            }
        }
        Profile kept = profile::cut(profiles.front(), roots_, pruned_);
        const bool is_whole_run =
            kept.total("time"_metric) >= (1 - 1e-9) * profiles.front().total("time"_metric);
        return result_of(std::move(kept), std::span(results).first(is_whole_run ? 1 : 0));
    }

    std::vector<std::string> roots_;
    std::vector<std::string> pruned_;
};

}  // namespace

std::unique_ptr<Subcommand> make_diff() {
    return std::make_unique<Diff>();
}

std::unique_ptr<Subcommand> make_merge() {
    return std::make_unique<Merge>();
}

std::unique_ptr<Subcommand> make_mean() {
    return std::make_unique<Mean>();
}

std::unique_ptr<Subcommand> make_cut() {
    return std::make_unique<CutTree>();
}

}  // namespace waitscope::cli
