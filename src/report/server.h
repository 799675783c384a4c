#pragma once

#include <memory>

#include "base/error.h"
#include "report/http.h"
#include "report/timeline/index.h"

namespace waitscope::report {

// A request that makes no sense.
class BadRequest : public Error {
public:
    using Error::Error;
};

// Answers a request with JSON, or throws a BadRequest. Several threads may call it at once.
using Route = std::function<std::string(const Http::Request&)>;
using Routes = std::map<std::string, Route>;

// Empty if the request lacks it.
std::string parameter(const Http::Request& request, const char* name);
// Throws a BadRequest unless it is a whole number below `limit`.
size_t whole_parameter(const Http::Request& request, const char* name, size_t limit);

// The index must outlive them.
Routes routes_of(const TimelineIndex& index);

// Serves one page and its routes to this machine alone, and only to those who know its URL.
class Server {
public:
    // Port 0 is any free one. It is taken at once, so that a busy one does not cost a long
    // analysis.
    Server(std::unique_ptr<Http> http, uint16_t port);

    int port() const { return port_; }
    std::string url() const;
    // Until the process is ended.
    [[noreturn]] void serve(std::string page, const Routes& routes);

private:
    std::unique_ptr<Http> http_;
    std::string token_;
    int port_;
};

}  // namespace waitscope::report
