#include <fmt/format.h>
#include <unistd.h>

#include <optional>

#include "analysis/summary/gather.h"
#include "base/error.h"
#include "cli/analysed_input.h"
#include "cli/common.h"
#include "cli/ranks.h"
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
        arguments.path("--json", "FILE", paths_.json,
                       "Write the whole result; - is standard output");
        arguments.path("--html", "FILE", paths_.html, "Write the report, as one page");
        arguments.path("--cube", "FILE", paths_.cube, "Write it as CUBE4, for Cube");
        arguments.repeated("--fail-if", "CONDITION", condition_texts_,
                           "Exit with 3 if it holds, like 'mpi_latesender > 5%'");
        arguments.count("--threads", options_.threads, 1024, "Threads to use (default: all cores)");
        arguments.choice("--patterns", options_.patterns,
                         {{"all", Patterns::All}, {"scalasca", Patterns::Scalasca}},
                         "Find all waits, or only those that Scalasca finds");
        arguments.choice("--clock-correction", options_.clock_correction,
                         {{"auto", ClockCorrection::Auto}, {"off", ClockCorrection::Off}},
                         "Whether to correct clocks that disagree");
        declare_live(arguments, is_live_);
        declare_window(arguments, options_.window);
        patterns_.declare(arguments);
        declare_debug_folders(arguments, debug_folders_);
        arguments.add_variables();
        arguments.choice("--mpi", mpi_,
                         {{"auto", MpiChoice::Auto},
                          {"openmpi", MpiChoice::OpenMpi},
                          {"mpich", MpiChoice::Mpich},
                          {"off", MpiChoice::Off}},
                         "Under a launcher: the MPI by which the ranks share the work");
        memory_.declare(arguments);
    }

    // The other ranks may have been called rightly, and would wait for this one for ever.
    int refuse(const std::string& message) override {
        const std::optional<launch::Job> job = shared_job();
        if (!job) {
            throw WrongCall(message);
        }
        run_on_ranks(*job, mpi_,
                     [&](exchange::Exchange& /*exchange*/) { throw WrongCall(message); });
        return done;
    }

    int run() override {
        const std::optional<launch::Job> job = shared_job();
        if (job) {
            const bool went_well = run_on_ranks(
                *job, mpi_, [&](exchange::Exchange& exchange) { analyze_together(exchange); });
            if (!went_well || job->rank > 0) {
                return done;
            }
        }
        memory_.start();
        if (!job) {
            open();
        }
        if (!result_) {
            analyze(options_);
        }
        return conclude(*result_);
    }

private:
    std::optional<launch::Job> shared_job() const {
        return mpi_ == MpiChoice::Off ? std::nullopt : launch::enclosing_job();
    }

    // A condition may name a counter, which only the input's definitions tell.
    void require_known(std::span<const profile::Metric> of_the_input) const {
        std::vector<profile::Metric> others = patterns_.metrics();
        others.insert(others.end(), of_the_input.begin(), of_the_input.end());
        for (const report::Condition& condition : conditions_) {
            condition.require_known(others);
        }
    }

    // Leaves a trace, or the result of a profile.
    void open() {
        conditions_ = {condition_texts_.begin(), condition_texts_.end()};
        patterns_.read();
        files_.emplace(paths_, traces_);
        if (traces_.size() == 1 && formats::is_cube(traces_.front())) {
            result_ = read_profile(traces_.front(), options_);
            patterns_.add_to(*result_, nullptr, memory_);
            require_known(
                std::span(result_->profile.metrics).subspan(profile::built_in_metric_count));
        } else {
            trace_.emplace(std::vector<Path>(traces_.begin(), traces_.end()), debug_folders_,
                           is_live_);
            require_known(analysis::metrics_of_counters((**trace_).definitions()));
        }
    }

    void require_same_call(exchange::Exchange& exchange) const {
        const analysis::Window window = options_.window.value_or(analysis::Window());
        const std::string call = fmt::format(
            "{}\n{}\n{}\n{}\n{}\n{} {} {}:{}\n{}", fmt::join(traces_, "\n"),
            fmt::join(condition_texts_, "\n"), paths_.json, paths_.cube, paths_.html,
            static_cast<int>(options_.patterns), static_cast<int>(options_.clock_correction),
            window.from, window.to, fmt::join(patterns_.names(), "\n"));
        if (!is_same_on_all(exchange, std::hash<std::string>()(call))) {
            throw WrongCall(
                "the ranks were given different arguments; with --mpi off, each analyses on its "
                "own");
        }
    }

    // The tables go when it returns, which leaves their room to the outputs.
    void analyze(analysis::Options options, exchange::Exchange* exchange = nullptr) {
        options.keeps_timeline = !paths_.html.empty() || patterns_.need_timeline();
        const std::unique_ptr<analysis::Analysis> analysis =
            analyze_trace(*trace_, options, memory_, exchange);
        patterns_.add_to(analysis->result(), analysis.get(), memory_);
        if (!paths_.html.empty()) {
            trace_parts_ = report::digest_trace(*analysis);
        }
        result_ = analysis->take_result();
    }

    // A profile needs no analysis, and SQL needs all tables in one place. Both are left to rank 0.
    void analyze_together(exchange::Exchange& exchange) {
        require_same_call(exchange);
        const uint32_t ranks_on_host = count_ranks_on_host(exchange);
        memory_.start({ranks_on_host});
        if (exchange.self() == 0) {
            open();
        }
        if (exchange.sum(trace_ ? 1 : 0) == 0 || !patterns_.names().empty()) {
            return;
        }
        if (trace_) {
            trace_->share(exchange);
        } else {
            trace_.emplace(traces_.front(), exchange);
        }
        if (!is_same_on_all(exchange, (**trace_).fingerprint())) {
            throw Error(traces_.front() + " is not the same trace on all hosts");
        }
        analysis::Options options = options_;
        options.threads = options.threads > 0 ? options.threads : threads_for_rank(ranks_on_host);
        analyze(options, &exchange);
    }

    ExitStatus conclude(const analysis::Result& result) {
        files_->write({traces_.front(), result, trace_parts_ ? &*trace_parts_ : nullptr});
        if (!files_->takes_standard_output()) {
            print(report::diagnosis(result, report::wants_colour(STDOUT_FILENO)));
        }
        warn_of_problems(result);
        return test_conditions(result);
    }

    // A condition that holds (status 3) takes priority over one that cannot be evaluated.
    ExitStatus test_conditions(const analysis::Result& result) const {
        ExitStatus status = done;
        for (const report::Condition& condition : conditions_) {
            try {
                if (const std::optional<std::string> breach = condition.test(result)) {
                    tell("--fail-if " + *breach);
                    status = check_failed;
                }
            } catch (const Error& error) {
                tell(error.what());
                status = status == done ? unusable : status;
            }
        }
        return status;
    }

    std::vector<std::string> traces_;
    ResultPaths paths_;
    std::vector<std::string> condition_texts_;
    std::vector<std::string> debug_folders_;
    analysis::Options options_;
    MpiChoice mpi_ = MpiChoice::Auto;
    bool is_live_ = false;
    PatternFiles patterns_;
    MemoryGuard memory_;

    std::vector<report::Condition> conditions_;
    std::optional<ResultFiles> files_;
    std::optional<OpenTrace> trace_;
    std::optional<analysis::Result> result_;
    std::optional<report::TraceParts> trace_parts_;
};

}  // namespace

std::unique_ptr<Subcommand> make_analyze() {
    return std::make_unique<Analyze>();
}

}  // namespace waitscope::cli
