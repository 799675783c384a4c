#include "cli/common.h"
#include "otf2/anchor.h"

namespace waitscope::cli {
namespace {

class Record final : public Subcommand {
public:
    Record() : Subcommand("record", "Run a command and record it into an OTF2 archive") {}

    void declare(Arguments& arguments) override { declare_record_options(arguments, options_); }

    int run() override {
        const launch::Recorded recorded = record_and_warn(options_);
        if (recorded.directory) {
            tell("recorded " + otf2::archive_in(*recorded.directory).anchor.string());
        }
        return recorded.status;
    }

private:
    launch::RecordOptions options_;
};

}  // namespace

std::unique_ptr<Subcommand> make_record() {
    return std::make_unique<Record>();
}

}  // namespace waitscope::cli
