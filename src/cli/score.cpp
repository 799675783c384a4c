#include "report/score.h"

#include "cli/common.h"

namespace waitscope::cli {
namespace {

class Score final : public Subcommand {
public:
    Score() : Subcommand("score", "Show what fills a trace, and write a filter") {}

    void declare(Arguments& arguments) override {
        arguments.operand("TRACE", trace_, "An OTF2 anchor file, or its folder");
        arguments.path("-o,--output", "FILE", output_,
                       "Write the filter to FILE, not after the table");
        memory_.declare(arguments);
    }

    int run() override {
        memory_.start();
        const OpenTrace trace({trace_});
        const analysis::Result result = analyze_trace(trace, {}, memory_)->take_result();
        const report::Score score(result);
        if (!output_.empty()) {
            OutputFile file(output_);
            file.write(score.filter());
            file.commit();
        }
        if (output_ != "-") {
            print(score.table() +
                  (output_.empty() && score.has_filter() ? "\n" + score.filter() : ""));
        }
        return done;
    }

private:
    MemoryGuard memory_;
    std::string trace_;
    std::string output_;
};

}  // namespace

std::unique_ptr<Subcommand> make_score() {
    return std::make_unique<Score>();
}

}  // namespace waitscope::cli
