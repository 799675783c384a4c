#include "formats/kineto/event_fields.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <charconv>

namespace waitscope::formats {
namespace {

namespace json = simdjson::ondemand;

bool is_escape(std::string_view text) {
    if (text.starts_with("\\u")) {
        unsigned code = 0;
        const std::string_view digits = text.substr(2, 4);
        const bool is_hex =
            digits.size() == 4 &&
            std::from_chars(digits.begin(), digits.end(), code, 16).ptr == digits.end();
        return is_hex && (code < 0xd800 || code > 0xdfff);
    }
    return text.size() > 1 && contains("\"\\/bfnrt", text.substr(1, 1));
}

// Profilers write names into their files as they are.
std::string mended(std::string_view text) {
    std::string result;
    for (bool in_string = false; !text.empty();) {
        size_t length = utf8_character_length(text);
        if (length == 0) {
            result += "\xef\xbf\xbd";
        } else if (in_string && text.front() == '\\') {
            length = is_escape(text) ? 2 : 1;
            result += length == 2 ? text.substr(0, 2) : "\\\\";
        } else if (in_string && static_cast<uint8_t>(text.front()) < 0x20) {
            result += fmt::format("\\u{:04x}", static_cast<int>(text.front()));
        } else {
            in_string = in_string != (text.front() == '"');
            result += text.substr(0, length);
        }
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return result;
}

}  // namespace

std::string_view Fields::operator()(Words keys) const {
    for (const std::string_view key : keys) {
        for (const auto& [its_key, value] : members_) {
            if (its_key == key) {
                return value;
            }
        }
    }
    return {};
}

struct EventParser::Engine {
    // `nested` gets the members of "args".
    static void read(json::object object, Fields& fields, Fields* nested) {
        for (json::field field : object) {
            const std::string_view key = field.unescaped_key();
            json::value value = field.value();
            const json::json_type type = value.type();
            if (type == json::json_type::string) {
                fields.members_.emplace_back(key, std::string_view(value));
            } else if (type == json::json_type::number) {
                const std::string_view token = value.raw_json_token();
                fields.members_.emplace_back(key, token.substr(0, token.find_first_of(" \t\r\n")));
            } else if (type == json::json_type::object && nested != nullptr && key == "args") {
                read(value.get_object(), *nested, nullptr);
            }
        }
    }

    json::parser parser;
};

EventParser::EventParser() : engine_(std::make_unique<Engine>()) {}
EventParser::~EventParser() = default;

bool EventParser::try_to_parse(std::string& text) {
    event.members_.clear();
    args.members_.clear();
    text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    try {
        json::document document =
            engine_->parser.iterate(text.data(), text.size(), text.capacity());
        Engine::read(document.get_object(), event, &args);
        return true;
    } catch (const simdjson::simdjson_error&) {
        return false;
    }
}

bool EventParser::parse(std::string& text) {
    return try_to_parse(text) || try_to_parse(text = mended(text));
}

std::optional<int64_t> fixed_point(std::string_view number, int power) {
    constexpr __int128 largest = int64_t{1} << 61;
    const bool is_negative = number.starts_with('-');
    number.remove_prefix(is_negative ? 1 : 0);
    if (const size_t mark = number.find_first_of("eE"); mark != std::string_view::npos) {
        int8_t exponent = 0;
        const std::string_view digits =
            number.substr(mark + (number.substr(mark + 1).starts_with('+') ? 2 : 1));
        if (std::from_chars(digits.begin(), digits.end(), exponent).ec != std::errc()) {
            return std::nullopt;
        }
        power += exponent;
        number = number.substr(0, mark);
    }
    // One digit more than is wanted, for rounding.
    auto places = static_cast<int>(std::min(number.find('.'), number.size())) + power + 1;
    __int128 value = 0;
    for (const char letter : number) {
        if (letter != '.' && (letter < '0' || letter > '9' || value > 100 * largest)) {
            return std::nullopt;
        }
        value = letter != '.' && places-- > 0 ? 10 * value + (letter - '0') : value;
    }
    for (; places > 0 && value <= 100 * largest; --places) {
        value *= 10;
    }
    value = (value + 5) / 10;
    if (number.empty() || value > largest) {
        return std::nullopt;
    }
    return static_cast<int64_t>(is_negative ? -value : value);
}

}  // namespace waitscope::formats
