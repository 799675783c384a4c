#include <fmt/core.h>
#include <malloc.h>

#include "base/host.h"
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
        memory_.declare(arguments);
    }

    int run() override {
        report::Server server(load_http(), static_cast<uint16_t>(port_));
        memory_.start();
        prepare();
        memory_.stop();
        malloc_trim(0);  // Of the analysis, nothing is needed any more.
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
            report::write_html({traces_.front(), formats::read_cube(traces_.front())}, to_page);
            return;
        }
        const OpenTrace trace({traces_.begin(), traces_.end()});
        const analysis::Result result = analyze_trace(trace, {.keeps_details = true}, memory_);
        warn_of_problems(result);
        const report::PageSubject subject{traces_.front(), result, &*trace};
        if (subject.why_no_timeline().empty()) {
            const formats::Scene scene(*trace, result, {});
            report::write_served_html(subject, scene, index_.emplace(scene), to_page);
        } else {
            report::write_html(subject, to_page);
        }
    }

    std::vector<std::string> traces_;
    uint32_t port_ = 0;
    MemoryGuard memory_;
    std::string page_;
    std::optional<report::TimelineIndex> index_;
};

}  // namespace

std::unique_ptr<Subcommand> make_view() {
    return std::make_unique<View>();
}

}  // namespace waitscope::cli
