#include <fmt/core.h>

#include "base/host.h"
#include "cli/analysed_input.h"
#include "cli/common.h"
#include "formats/cube/cube.h"
#include "launch/installation.h"
#include "report/html/html.h"
#include "report/server.h"

namespace waitscope::cli {
namespace {

std::unique_ptr<report::Http> load_http() {
    void* open = launch::function_of_module(launch::module_folder() / launch::http_module_name,
                                            report::open_http_symbol);
    return std::unique_ptr<report::Http>(reinterpret_cast<report::OpenHttp*>(open)());
}

class View final : public Subcommand {
public:
    View() : Subcommand("view", "Show the report in a browser, with a timeline of any size") {}

    void declare(Arguments& arguments) override {
        arguments.operands(
            "TRACE", traces_, 1,
            "An OTF2 anchor file or its folder, a .cubex file, or what import takes");
        arguments.count("--port", port_, UINT16_MAX,
                        "The port to listen on (default: any free one)");
        declare_live(arguments, is_live_);
        patterns_.declare(arguments);
        declare_debug_folders(arguments, debug_folders_);
        memory_.declare(arguments);
    }

    int run() override {
        patterns_.read();
        report::Server server(load_http(), static_cast<uint16_t>(port_));
        memory_.start();
        prepare();
        memory_.stop();

        print(server.url() + "\n");
        tell(
            fmt::format("open that URL in a browser; from another machine, first run: ssh -N -L "
                        "{0}:127.0.0.1:{0} {1}",
                        server.port(), host_name()));
        tell("Ctrl-C ends this");
        server.serve(std::move(page_), index_ ? &*index_ : nullptr);
    }

private:
    void prepare() {
        const report::Sink to_page = [&](std::string_view text) { page_ += text; };
        if (traces_.size() == 1 && formats::is_cube(traces_.front())) {
            analysis::Result result = formats::read_cube(traces_.front());
            patterns_.add_to(result, nullptr, memory_);
            report::write_html({traces_.front(), result}, to_page);
            return;
        }
        trace_.emplace(std::vector<Path>(traces_.begin(), traces_.end()), debug_folders_, is_live_);
        analysis_ = analyze_trace(*trace_, {.keeps_timeline = true}, memory_);
        patterns_.add_to(analysis_->result(), analysis_.get(), memory_);
        const analysis::Result& result = analysis_->result();
        warn_of_problems(result);
        report::TraceParts parts;
        if (!result.run.is_summary) {
            index_.emplace(scene_.emplace(*analysis_));
            parts = report::served_trace(*scene_);
        }
        report::write_html({traces_.front(), result, &parts}, to_page);
        trace_->remove_import();  // Not even a kill of the server may leave it behind.
    }

    std::vector<std::string> traces_;
    std::vector<std::string> debug_folders_;
    uint32_t port_ = 0;
    bool is_live_ = false;
    PatternFiles patterns_;
    MemoryGuard memory_;
    std::string page_;
    std::optional<OpenTrace> trace_;
    std::unique_ptr<analysis::Analysis> analysis_;
    std::optional<formats::Scene> scene_;
    std::optional<report::TimelineIndex> index_;
};

}  // namespace

std::unique_ptr<Subcommand> make_view() {
    return std::make_unique<View>();
}

}  // namespace waitscope::cli
