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

std::string parameter(const Http::Request& request, const char* name) {
    const auto found = request.query.find(name);
    return found == request.query.end() ? "" : found->second;
}

std::optional<Window> window_of(const Http::Request& request, size_t location_count) {
    const std::optional<int64_t> from = whole_number(parameter(request, "from"));
    const std::optional<int64_t> to = whole_number(parameter(request, "to"));
    const std::optional<int64_t> resolution = whole_number(parameter(request, "resolution"));
    if (!from || !to || !resolution || *to < *from) {
        return std::nullopt;
    }
    Window window{
        {}, *from, *to, std::max({*resolution, (*to - *from) / most_blocks, Nanoseconds{1}})};
    std::istringstream rows(parameter(request, "rows"));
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

Http::Response respond(int status, const char* type, std::string body) {
    return {status, type, std::make_shared<const std::string>(std::move(body))};
}

Http::Response ask_index(const Http::Request& request, const TimelineIndex* index) {
    using Question = std::string (TimelineIndex::*)(const Window&) const;
    const std::map<std::string, Question> routes{{"/window", &TimelineIndex::window},
                                                 {"/times", &TimelineIndex::times_of_regions},
                                                 {"/waits", &TimelineIndex::outer_waits}};
    const auto route = routes.find(request.path);
    if (route == routes.end() || index == nullptr) {
        return respond(404, "text/plain", "There is no such page.\n");
    }
    const std::optional<Window> window = window_of(request, index->location_count());
    if (!window || (window->locations.empty() && route->first != "/window")) {
        return respond(400, "text/plain", "That is no window of this timeline.\n");
    }
    return respond(200, "application/json", (index->*route->second)(*window));
}

}  // namespace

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

void Server::serve(std::string page, const TimelineIndex* index) {
    const Http::Response whole_page = respond(200, "text/html; charset=utf-8", std::move(page));
    http_->listen([&](const Http::Request& request) {
        if (!is_local(request.host) || !is_same_secret(parameter(request, "token"), token_)) {
            return respond(403, "text/plain",
                           "Use the whole URL that waitscope view has printed.\n");
        }
        if (request.path == "/") {
            return Http::Response(whole_page);
        }
        return ask_index(request, index);
    });
    throw Error(fmt::format("cannot go on listening on port {}", port_));
}

}  // namespace waitscope::report
