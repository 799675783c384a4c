#include "report/server.h"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <random>
#include <sstream>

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
    const bool has_plain_port =
        colon == std::string_view::npos ||
        host.find_first_not_of("0123456789", colon + 1) == std::string_view::npos;
    return has_plain_port &&
           is_any(lower_case(host.substr(0, colon)), {loopback, "localhost", "[::1]"});
}

size_t whole_number(std::string_view text, std::string_view name, size_t limit) {
    size_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || number >= limit) {
        throw BadRequest(fmt::format("{} must be a whole number below {}", name, limit));
    }
    return number;
}

Nanoseconds time_parameter(const Http::Request& request, const char* name) {
    return static_cast<Nanoseconds>(whole_parameter(request, name, size_t{1} << 60));
}

Window window_of(const Http::Request& request, const TimelineIndex& index) {
    const Nanoseconds from = time_parameter(request, "from");
    const Nanoseconds to = time_parameter(request, "to");
    const Nanoseconds resolution = time_parameter(request, "resolution");
    Window window{{}, from, to, std::max({resolution, (to - from) / most_blocks, Nanoseconds{1}})};
    std::istringstream rows(parameter(request, "rows"));
    for (std::string row; std::getline(rows, row, ',');) {
        window.locations.push_back(
            id_at<LocationId>(whole_number(row, "a row", index.location_count())));
    }
    if (to < from || window.locations.size() > most_rows) {
        throw BadRequest("that is no window of this timeline");
    }
    return window;
}

Http::Response respond(int status, const char* type, std::string body) {
    return {status, type, std::make_shared<const std::string>(std::move(body))};
}

Http::Response follow(const Routes& routes, const Http::Request& request) {
    const auto route = routes.find(request.path);
    if (route == routes.end()) {
        return respond(404, "text/plain", "There is no such page.\n");
    }
    try {
        return respond(200, "application/json", route->second(request));
    } catch (const BadRequest& error) {
        return respond(400, "text/plain", error.what());
    } catch (const std::exception& error) {
        return respond(500, "text/plain", message_of(error));
    }
}

}  // namespace

std::string parameter(const Http::Request& request, const char* name) {
    const auto found = request.query.find(name);
    return found == request.query.end() ? "" : found->second;
}

size_t whole_parameter(const Http::Request& request, const char* name, size_t limit) {
    return whole_number(parameter(request, name), name, limit);
}

Routes routes_of(const TimelineIndex& index) {
    using Question = std::string (TimelineIndex::*)(const Window&) const;
    const auto about_rows = [&index](Question question) -> Route {
        return [&index, question](const Http::Request& request) {
            const Window window = window_of(request, index);
            if (window.locations.empty() && question != &TimelineIndex::window) {
                throw BadRequest("that window has no rows");
            }
            return (index.*question)(window);
        };
    };
    return {{"/window", about_rows(&TimelineIndex::window)},
            {"/contents", about_rows(&TimelineIndex::contents)},
            {"/times", about_rows(&TimelineIndex::times_of_regions)},
            {"/waits", about_rows(&TimelineIndex::outer_waits)},
            {"/links", about_rows(&TimelineIndex::links)}};
}

Server::Server(std::unique_ptr<Http> http, uint16_t port)
    : http_(std::move(http)), token_(random_token()), port_(http_->bind(loopback, port)) {
    if (port_ < 0) {
        throw Error(fmt::format("cannot listen on port {}: {}", port,
                                std::generic_category().message(errno)));
    }
}

std::string Server::url() const {
    return fmt::format("http://{}:{}/?token={}", loopback, port_, token_);
}

void Server::serve(std::string page, const Routes& routes) {
    const Http::Response whole_page = respond(200, "text/html; charset=utf-8", std::move(page));
    http_->listen([&](const Http::Request& request) {
        if (!is_local(request.host) || !is_same_secret(parameter(request, "token"), token_)) {
            return respond(403, "text/plain",
                           "Use the whole URL that waitscope view has printed.\n");
        }
        if (request.path == "/") {
            return Http::Response(whole_page);
        }
        return follow(routes, request);
    });
    throw Error(fmt::format("cannot go on listening on port {}", port_));
}

}  // namespace waitscope::report
