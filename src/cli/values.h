#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The values of options. A parser returns what is wrong with the text, or nothing.
namespace waitscope::cli {

// A number from 0 to `largest`. What follows it is left in `text`.
std::optional<double> take_number(std::string_view& text, double largest);
std::optional<double> seconds_in(std::string_view text);
// What a function's time is multiplied by: from 0 to a million.
std::optional<double> factor_in(std::string_view text);

// In nanoseconds. An open end leaves `to` as it is.
std::string parse_window(std::string_view text, uint64_t& from, uint64_t& to);
std::string parse_size(std::string_view text, uint64_t& bytes);

using RankRanges = std::vector<std::pair<uint32_t, uint32_t>>;  // From and to.

std::string parse_ranks(std::string_view text, RankRanges& ranks);
// Throws a WrongCall if a range begins beyond the trace's `count` ranks.
void require_ranks(const RankRanges& ranks, size_t count);

}  // namespace waitscope::cli
