#include "report/server.h"

#include <fmt/core.h>
#include <httplib.h>

#include <charconv>
#include <random>

#include "base/error.h"
#include "base/text.h"

namespace waitscope::report {
namespace {

constexpr const char* loopback = "127.0.0.1";
// These keep one request from being the whole trace.
constexpr size_t most_rows = 512;
constexpr Nanoseconds most_blocks = 8192;

std::string random_token() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// In a time that does not tell how much of it is right.
bool is_same_secret(std::string_view given, std::string_view secret) {
    unsigned difference = given.size() == secret.size() ? 0 : 1;
    for (size_t index = 0; index < std::min(given.size(), secret.size()); ++index) {
        difference |= static_cast<unsigned>(given[index] ^ secret[index]);
    }
    return difference == 0;
}

// Another name would be that of a web site that has pointed it here. Through a tunnel, the port may
// be any.
bool is_local(std::string_view host) {
    const size_t colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
    return is_any(lower_case(host.substr(0, colon)), {loopback, "localhost", "[::1]"});
}

std::optional<int64_t> whole_number(std::string_view text) {
    constexpr int64_t largest = int64_t{1} << 60;
    int64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    const bool is_good =
        error == std::errc() && end == text.end() && number >= 0 && number < largest;
    return is_good ? std::optional(number) : std::nullopt;
}

std::optional<Window> window_of(const httplib::Request& request, size_t location_count) {
    const std::optional<int64_t> from = whole_number(request.get_param_value("from"));
    const std::optional<int64_t> to = whole_number(request.get_param_value("to"));
    const std::optional<int64_t> resolution = whole_number(request.get_param_value("resolution"));
    if (!from || !to || !resolution || *to < *from) {
        return std::nullopt;
    }
    Window window{
        {}, *from, *to, std::max({*resolution, (*to - *from) / most_blocks, Nanoseconds{1}})};
    std::istringstream rows(request.get_param_value("rows"));
    for (std::string row; std::getline(rows, row, ',');) {
        const std::optional<int64_t> location = whole_number(row);
        if (!location || static_cast<size_t>(*location) >= location_count ||
            window.locations.size() == most_rows) {
            return std::nullopt;
        }
        window.locations.push_back(id_at<LocationId>(*location));
    }
    return window;
}

void refuse(httplib::Response& response, int status, const char* why) {
    response.status = status;
    response.set_content(why, "text/plain");
}

// From a provider, because the library would compress a body with Brotli's slowest setting.
void send(httplib::Response& response, const std::shared_ptr<const std::string>& text,
          const char* type) {
    response.set_content_provider(
        text->size(), type, [text](size_t offset, size_t length, httplib::DataSink& sink) {
            return offset + length <= text->size() && sink.write(text->data() + offset, length);
        });
}

}  // namespace

struct Server::Http : httplib::Server {};

Server::Server(uint16_t port)
    : http_(std::make_unique<Http>()), port_(port), token_(random_token()) {
    // The library's default lets a second server share the port.
    http_->set_socket_options([](socket_t socket) {
        const int on = 1;
        ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    });
    http_->set_tcp_nodelay(true);
    http_->set_payload_max_length(0);
    if (port == 0) {
        port_ = http_->bind_to_any_port(loopback);
    } else if (!http_->bind_to_port(loopback, port)) {
        port_ = -1;
    }
    if (port_ < 0) {
        throw Error(fmt::format("cannot listen on port {}: {}", port,
                                std::generic_category().message(errno)));
    }
}

Server::~Server() = default;

std::string Server::url() const {
    return fmt::format("http://{}:{}/?token={}", loopback, port_, token_);
}

void Server::serve(const std::string& page, const TimelineIndex* index) {
    using Handled = httplib::Server::HandlerResponse;
    http_->set_default_headers({{"Cache-Control", "no-store"},
                                {"X-Content-Type-Options", "nosniff"},
                                {"X-Frame-Options", "DENY"}});
    http_->set_pre_routing_handler(
        [&](const httplib::Request& request, httplib::Response& response) {
            if (is_local(request.get_header_value("Host")) &&
                is_same_secret(request.get_param_value("token"), token_)) {
                return Handled::Unhandled;
            }
            refuse(response, 403, "Use the whole URL that waitscope view has printed.\n");
            return Handled::Handled;
        });
    const auto shared_page = std::make_shared<const std::string>(page);
    http_->Get("/", [&](const httplib::Request& /*request*/, httplib::Response& response) {
        send(response, shared_page, "text/html; charset=utf-8");
    });
    http_->Get("/window", [&](const httplib::Request& request, httplib::Response& response) {
        if (const auto window =
                index != nullptr ? window_of(request, index->location_count()) : std::nullopt) {
            send(response, std::make_shared<const std::string>(index->window(*window)),
                 "application/json");
        } else {
            refuse(response, 400, "That is no window of this timeline.\n");
        }
    });
    if (!http_->listen_after_bind()) {
        throw Error(fmt::format("cannot go on listening on port {}", port_));
    }
}

}  // namespace waitscope::report
