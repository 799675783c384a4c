#include <unistd.h>

#include "cli/common.h"
#include "cli/live.h"
#include "cli/output_checks.h"
#include "report/page.h"

namespace waitscope::cli {
namespace {

class Status final : public Subcommand {
public:
    Status() : Subcommand("status", "Say what a running job is doing, and who holds it up") {}

    void declare(Arguments& arguments) override {
        arguments.operand("DIR", directory_, "The folder that a job records into, or has");
        arguments.path("--json", "FILE", json_path_, "Write the result; - is standard output");
        memory_.declare(arguments);
    }

    int run() override {
        std::optional<OutputFile> json;
        if (!json_path_.empty()) {
            require_spared({&directory_, 1}, json_path_);
            json.emplace(json_path_);
        }
        memory_.start();
        const report::Status status = status_of(directory_, memory_.budget());
        if (json) {
            report::write_json(status, [&](std::string_view text) { json->write(text); });
            json->commit();
        }
        if (json_path_ != "-") {
            print(report::describe(status, report::wants_colour(STDOUT_FILENO)));
        }
        warn_of_problems(status.result);
        return done;
    }

private:
    std::string directory_;
    std::string json_path_;
    MemoryGuard memory_;
};

}  // namespace

std::unique_ptr<Subcommand> make_status() {
    return std::make_unique<Status>();
}

}  // namespace waitscope::cli
