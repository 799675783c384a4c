#pragma once

#include <memory>

#include "report/http.h"
#include "report/timeline/index.h"

namespace waitscope::report {

// Serves one page and its timeline to this machine alone, and only to those who know its URL.
class Server {
public:
    // Port 0 is any free one. It is taken at once, so that a busy one does not cost a long
    // analysis.
    Server(std::unique_ptr<Http> http, uint16_t port);

    int port() const { return port_; }
    std::string url() const;
    // Until the process is ended. `index` is null if there is no timeline.
    [[noreturn]] void serve(std::string page, const TimelineIndex* index);

private:
    std::unique_ptr<Http> http_;
    std::string token_;
    int port_;
};

}  // namespace waitscope::report
