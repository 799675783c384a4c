#include <httplib.h>

#include "report/http.h"

namespace waitscope::report {
namespace {

// From a provider, because the library would compress a body with Brotli's slowest setting.
void send(const Http::Response& answer, httplib::Response& response) {
    response.status = answer.status;
    response.set_content_provider(
        answer.body->size(), answer.type,
        [text = answer.body](size_t offset, size_t length, httplib::DataSink& sink) {
            return offset + length <= text->size() && sink.write(text->data() + offset, length);
        });
}

class Httplib final : public Http {
public:
    int bind(const char* address, uint16_t port) override {
        // The library's default lets a second server share the port.
        server_.set_socket_options([](socket_t socket) {
            const int on = 1;
            ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
        });
        server_.set_tcp_nodelay(true);
        if (port == 0) {
            return server_.bind_to_any_port(address);
        }
        return server_.bind_to_port(address, port) ? port : -1;
    }

    void listen(const std::function<Response(const Request&)>& answer) override {
        server_.set_payload_max_length(0);
        server_.set_default_headers({{"Cache-Control", "no-store"},
                                     {"X-Content-Type-Options", "nosniff"},
                                     {"X-Frame-Options", "DENY"}});
        server_.set_pre_routing_handler(
            [&](const httplib::Request& request, httplib::Response& response) {
                const std::string path = request.method == "GET" ? request.path : "";
                send(answer({request.get_header_value("Host"), path, request.params}), response);
                return httplib::Server::HandlerResponse::Handled;
            });
        server_.listen_after_bind();
    }

private:
    httplib::Server server_;
};

}  // namespace
}  // namespace waitscope::report

extern "C" [[gnu::visibility("default")]] waitscope::report::Http* waitscope_open_http() {
    return new waitscope::report::Httplib;
}
