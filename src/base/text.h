#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace waitscope {

// The length of the well-formed UTF-8 character that `text` starts with, or 0.
size_t utf8_character_length(std::string_view text);

// `text` with invalid UTF-8, control characters and marks of direction spelled as \xNN. It is safe
// on a terminal and in XML.
std::string printable(std::string_view text);

// As `printable`, in a way that `read_spelling` undoes.
std::string spelled_out(std::string_view text);
std::string read_spelling(std::string_view text);

// `text` with U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

// The one that the fewest edits make of `text`.
std::string nearest(std::string_view text, const std::vector<std::string>& candidates);

using Words = std::initializer_list<std::string_view>;

bool is_any(std::string_view text, Words words);
bool starts_with_any(std::string_view text, Words prefixes);
bool contains(std::string_view text, std::string_view part);
// Of ASCII letters.
std::string lower_case(std::string_view text);

// Without their newlines.
std::vector<std::string> lines_of(const std::string& text);

// "1,234,567"
std::string with_separators(uint64_t number);

// "512.0 MiB", "1.5 GiB"
std::string size_phrase(double bytes);

// "1 rank", "2,048 ranks"
std::string counted(uint64_t count, std::string_view noun);

// "rank 3", "ranks 0-5, 9", "ranks 0, 2, 4 and 61 more". The numbers must ascend.
std::string number_ranges(std::string_view noun, std::span<const uint32_t> numbers);

inline std::string rank_ranges(std::span<const uint32_t> ranks) {
    return number_ranges("rank", ranks);
}

}  // namespace waitscope
