#include "cli/values.h"
#include "base/error.h"
#include "base/text.h"

#include <fmt/core.h>
#include <cctype>
#include <cfloat>
#include <charconv>
#include <cmath>

namespace waitscope::cli {

std::optional<double> take_number(std::string_view& text, double largest) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(end - text.data());
    return error == std::errc() && number >= 0 && number <= largest ? std::optional(number)
                                                                    : std::nullopt;
}

std::optional<double> seconds_in(std::string_view text) {
    constexpr double longest = 1e9;
    constexpr std::pair<std::string_view, double> units[] = {
        {"", 1},   {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
        {"m", 60}, {"min", 60},  {"h", 3600},  {"d", 86400}};
    const std::optional<double> number = take_number(text, DBL_MAX);
    for (const auto& [unit, seconds] : units) {
        if (number && text == unit && *number * seconds <= longest) {
            return *number * seconds;
        }
    }
    return std::nullopt;
}

std::optional<double> factor_in(std::string_view text) {
    const std::optional<double> factor = take_number(text, 1e6);
    return text.empty() ? factor : std::nullopt;
}

std::string parse_window(std::string_view text, uint64_t& from_nanoseconds,
                         uint64_t& to_nanoseconds) {
    const size_t colon = text.find(':');
    const std::string_view to_text = text.substr(colon + 1);
    const std::optional<double> from = colon == 0 ? 0 : seconds_in(text.substr(0, colon));
    const std::optional<double> to = to_text.empty() ? INFINITY : seconds_in(to_text);
    if (colon == std::string_view::npos || !from || !to || *to <= *from) {
        return "is no span of seconds, like 10:20, 500ms:2m, 10: or :20";
    }
    from_nanoseconds = static_cast<uint64_t>(*from * 1e9);
    to_nanoseconds = to_text.empty() ? to_nanoseconds : static_cast<uint64_t>(*to * 1e9);
    return "";
}

std::string parse_size(std::string_view text, uint64_t& bytes) {
    const double number = take_number(text, 1e18).value_or(0);
    while (text.starts_with(' ')) {
        text.remove_prefix(1);
    }
    const size_t power =
        text.empty()
            ? 0
            : std::string_view("KMGT").find(static_cast<char>(std::toupper(text.front()))) + 1;
    text.remove_prefix(power > 0 ? 1 : 0);
    const double size = std::ldexp(number, static_cast<int>(10 * power));
    if (size < 1 || size > 1e18 || !(text.empty() || text == "B" || text == "b" || text == "iB")) {
        return "is no size, like 500M or 2G";
    }
    bytes = static_cast<uint64_t>(size);
    return "";
}

std::string parse_ranks(std::string_view text, RankRanges& ranks) {
    for (bool has_more = true; has_more; text.remove_prefix(has_more ? 1 : 0)) {
        const std::optional<double> first = take_number(text, UINT32_MAX);
        const bool is_range = text.starts_with('-');
        text.remove_prefix(is_range ? 1 : 0);
        const std::optional<double> last = is_range ? take_number(text, UINT32_MAX) : first;
        has_more = text.starts_with(',');
        if (!first || !last || *last < *first || *first != std::floor(*first) ||
            (!has_more && !text.empty())) {
            return "is no list of ranks, like 0,4-7";
        }
        ranks.emplace_back(*first, *last);
    }
    return "";
}

void require_ranks(const RankRanges& ranks, size_t count) {
    for (const auto& [first, last] : ranks) {
        if (first >= count) {
            throw WrongCall(fmt::format("--ranks names rank {}, and the trace has {}", first,
                                        counted(count, "rank")));
        }
    }
}

}  // namespace waitscope::cli
