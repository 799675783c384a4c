#include <fmt/core.h>

#include "base/host.h"
#include "cli/analysed_input.h"
#include "cli/common.h"
#include "cli/view_routes.h"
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
        server.serve(std::move(page_), routes_);
    }

private:
    void prepare() {
        AnalysedInput& input = input_.emplace(traces_, analysis::Options{.keeps_timeline = true},
                                              memory_, debug_folders_, is_live_);
        const analysis::Analysis* analysis = input.analysis();
        patterns_.add_to(input.result(), analysis, memory_);
        warn_of_problems(input.result());
        const query::Source& source = source_.emplace(input.result(), analysis);
        report::TraceParts parts;
        if (source.has_events()) {
            routes_ = report::routes_of(index_.emplace(scene_.emplace(*analysis)));
            routes_["/whatif"] = what_if_route(*analysis);
            parts = report::served_trace(*scene_);
        }
        routes_["/sql"] = sql_route(source, memory_.budget());
        routes_["/schema"] = schema_route(source);
        report::write_html(
            {traces_.front(), input.result(), analysis != nullptr ? &parts : nullptr, true},
            [&](std::string_view text) { page_ += text; });
        input.remove_import();  // Not even a kill of the server may leave it behind.
    }

    std::vector<std::string> traces_;
    std::vector<std::string> debug_folders_;
    uint32_t port_ = 0;
    bool is_live_ = false;
    PatternFiles patterns_;
    MemoryGuard memory_;
    std::string page_;
    std::optional<AnalysedInput> input_;
    std::optional<query::Source> source_;
    std::optional<formats::Scene> scene_;
    std::optional<report::TimelineIndex> index_;
    report::Routes routes_;
};

}  // namespace

std::unique_ptr<Subcommand> make_view() {
    return std::make_unique<View>();
}

}  // namespace waitscope::cli
