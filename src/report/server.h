#pragma once

#include <memory>

#include "report/timeline/index.h"

namespace waitscope::report {

// Serves one page and its timeline to this machine alone, and only to those who know its URL.
class Server {
public:
    // Port 0 is any free one. It is taken at once, so that a busy one does not cost a long
    // analysis.
    explicit Server(uint16_t port);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    int port() const { return port_; }
    std::string url() const;
    // Until the process is ended. `index` is null if there is no timeline.
    void serve(const std::string& page, const TimelineIndex* index);

private:
    struct Http;

    std::unique_ptr<Http> http_;
    int port_;
    std::string token_;
};

}  // namespace waitscope::report
