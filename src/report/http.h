#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace waitscope::report {

// The little that `view` needs of cpp-httplib. A module has it, since that library brings OpenSSL
// along, which would cost every other command 5 MiB.
class Http {
public:
    struct Request {
        std::string host;
        std::string path;
        std::multimap<std::string, std::string> query;
    };

    struct Response {
        int status;
        const char* type;
        std::shared_ptr<const std::string> body;
    };

    virtual ~Http() = default;

    // Port 0 is any free one. Returns the port, or -1 with errno set.
    virtual int bind(const char* address, uint16_t port) = 0;
    // Answers GET requests, on several threads, until it fails.
    virtual void listen(const std::function<Response(const Request&)>& answer) = 0;
};

// What the module exports.
using OpenHttp = Http*();
inline constexpr const char* open_http_symbol = "waitscope_open_http";

}  // namespace waitscope::report
