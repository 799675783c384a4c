#include "check/check.h"

#include <unistd.h>

#include "cli/common.h"
#include "report/page.h"
#include "report/verdict.h"

namespace waitscope::cli {
namespace {

class Check final : public Subcommand {
public:
    Check() : Subcommand("check", "Say whether a trace is valid OTF2, and complete") {}

    void declare(Arguments& arguments) override {
        arguments.operand("TRACE", trace_, "An OTF2 anchor file, or its folder");
    }

    int run() override {
        const check::Verdict verdict = check::check(*OpenTrace({trace_}));
        print(report::describe(verdict, trace_, report::wants_colour(STDOUT_FILENO)));
        return verdict.count(check::Severity::Violation) > 0 ? check_failed : done;
    }

private:
    std::string trace_;
};

}  // namespace

std::unique_ptr<Subcommand> make_check() {
    return std::make_unique<Check>();
}

}  // namespace waitscope::cli
