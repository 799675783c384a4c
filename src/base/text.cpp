#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <sstream>
#include <utility>

namespace waitscope {
namespace {

// `character` must be well-formed UTF-8.
uint32_t code_point_of(std::string_view character) {
    const auto first = static_cast<uint8_t>(character[0]);
    uint32_t code_point = character.size() == 1 ? first : first & (0x7fU >> character.size());
    for (const char next : character.substr(1)) {
        code_point = (code_point << 6) | (static_cast<uint8_t>(next) & 0x3fU);
    }
    return code_point;
}

bool is_unprintable(uint32_t code_point) {
    constexpr std::pair<uint32_t, uint32_t> ranges[] = {
        {0x00, 0x1f},      // Control characters.
        {0x7f, 0x9f},      // More of them.
        {0x061c, 0x061c},  // This and the next three change the direction of text, or break lines.
        {0x200e, 0x200f}, {0x2028, 0x202e},
        {0x2066, 0x2069}, {0xfffe, 0xffff},  // XML forbids these.
    };
    return std::ranges::any_of(ranges, [&](const auto& range) {
        return range.first <= code_point && code_point <= range.second;
    });
}

size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        size_t diagonal = row[0]++;
        for (size_t index = 1; index < row.size(); ++index) {
            const size_t replaced = diagonal + (letter == to[index - 1] ? 0 : 1);
            diagonal =
                std::exchange(row[index], std::min({replaced, row[index] + 1, row[index - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

size_t utf8_character_length(std::string_view text) {
    const auto first = static_cast<uint8_t>(text[0]);
    if (first < 0x80) {
        return 1;
    }
    const size_t length = first >= 0xf0 ? 4 : (first >= 0xe0 ? 3 : 2);
    if (first < 0xc2 || first > 0xf4 || text.size() < length) {
        return 0;
    }
    for (const char next : text.substr(1, length - 1)) {
        if ((static_cast<uint8_t>(next) & 0xc0) != 0x80) {
            return 0;
        }
    }
    const uint32_t code_point = code_point_of(text.substr(0, length));
    const bool overlong =
        (length == 3 && code_point < 0x800) || (length == 4 && code_point < 0x10000);
    const bool surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
    return overlong || surrogate || code_point > 0x10ffff ? 0 : length;
}

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const size_t length = utf8_character_length(text);
        if (length == 0 || is_unprintable(code_point_of(text.substr(0, length)))) {
            result += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
            text.remove_prefix(1);
        } else {
            result += text.substr(0, length);
            text.remove_prefix(length);
        }
    }
    return result;
}

std::string spelled_out(std::string_view text) {
    std::string result;
    for (size_t at = 0; (at = text.find("\\x")) != std::string_view::npos;) {
        result += printable(text.substr(0, at)) + "\\x5c";
        text.remove_prefix(at + 1);
    }
    return result + printable(text);
}

std::string read_spelling(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        uint8_t byte = 0;
        const bool is_spelled =
            text.size() >= 4 && text.starts_with("\\x") &&
            std::from_chars(&text[2], text.data() + 4, byte, 16).ptr == text.data() + 4;
        result += is_spelled ? static_cast<char>(byte) : text.front();
        text.remove_prefix(is_spelled ? 4 : 1);
    }
    return result;
}

std::string valid_utf8(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const size_t length = utf8_character_length(text);
        result += length == 0 ? "\xef\xbf\xbd" : text.substr(0, length);
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return result;
}

std::string nearest(std::string_view text, const std::vector<std::string>& candidates) {
    std::pair<size_t, std::string> best{SIZE_MAX, ""};
    for (const std::string& candidate : candidates) {
        const size_t distance = edit_distance(lower_case(text), lower_case(candidate));
        best = distance < best.first ? std::pair(distance, candidate) : best;
    }
    return best.second;
}

bool is_any(std::string_view text, Words words) {
    return std::find(words.begin(), words.end(), text) != words.end();
}

bool starts_with_any(std::string_view text, Words prefixes) {
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return result;
}

std::vector<std::string> lines_of(const std::string& text) {
    std::istringstream in(text);
    std::vector<std::string> lines;
    for (std::string line; std::getline(in, line);) {
        lines.push_back(line);
    }
    return lines;
}

std::string with_separators(uint64_t number) {
    if (number < 1000) {
        return std::to_string(number);
    }
    return fmt::format("{},{:03}", with_separators(number / 1000), number % 1000);
}

std::string size_phrase(double bytes) {
    const char* unit = "KiB";
    bytes /= 1024;
    for (const char* larger : {"MiB", "GiB", "TiB"}) {
        if (bytes >= 1000) {
            bytes /= 1024;
            unit = larger;
        }
    }
    return fmt::format("{:.1f} {}", bytes, unit);
}

std::string counted(uint64_t count, std::string_view noun) {
    const char* plural = noun.ends_with("ss") ? "es" : "s";
    return fmt::format("{} {}{}", with_separators(count), noun, count == 1 ? "" : plural);
}

std::string number_ranges(std::string_view noun, std::span<const uint32_t> numbers) {
    constexpr int most_ranges = 4;
    std::string text = fmt::format("{}{} ", noun, numbers.size() == 1 ? "" : "s");
    size_t next = 0;
    for (int shown = 0; shown < most_ranges && next < numbers.size(); ++shown) {
        const size_t first = next++;
        while (next < numbers.size() && numbers[next] == numbers[next - 1] + 1) {
            ++next;
        }
        text += fmt::format("{}{}", shown == 0 ? "" : ", ", numbers[first]);
        if (next - first > 1) {
            text += fmt::format("-{}", numbers[next - 1]);
        }
    }
    if (next < numbers.size()) {
        text += fmt::format(" and {} more", with_separators(numbers.size() - next));
    }
    return text;
}

}  // namespace waitscope
