#include "report/json_writer.h"

#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace waitscope::report {

void JsonWriter::separate() {
    constexpr size_t flush_size = size_t{64} * 1024;
    if (buffer_.size() >= flush_size) {
        sink_({buffer_.data(), buffer_.size()});
        buffer_.clear();
    }
    if (needs_comma_) {
        buffer_.push_back(',');
    }
    if (wants_new_line_) {
        buffer_.push_back('\n');
    }
    needs_comma_ = true;
    wants_new_line_ = false;
}

void JsonWriter::open(char bracket) {
    separate();
    buffer_.push_back(bracket);
    needs_comma_ = false;
}

void JsonWriter::close(char bracket) {
    buffer_.push_back(bracket);
    needs_comma_ = true;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    buffer_.push_back(':');
    needs_comma_ = false;
    return *this;
}

void JsonWriter::value(std::string_view text) {
    open('"');
    while (!text.empty()) {
        const size_t length = utf8_character_length(text);
        const auto first = static_cast<unsigned char>(text[0]);
        if (length == 0) {
            append("\\ufffd");
        } else if (first < 0x20 || first == 0x7f) {
            fmt::format_to(fmt::appender(buffer_), "\\u{:04x}", first);
        } else {
            append(first == '"' || first == '\\' ? "\\" : "");
            append(text.substr(0, length));
        }
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    close('"');
}

void JsonWriter::value(std::nullptr_t) {
    separate();
    append("null");
}

void JsonWriter::value(double number) {
    if (std::isfinite(number)) {
        separate();
        fmt::format_to(fmt::appender(buffer_), "{}", number);
    } else {
        value(nullptr);
    }
}

void JsonWriter::rounded(double number) {
    if (!std::isfinite(number) || number == std::floor(number)) {
        value(number);
        return;
    }
    separate();
    std::array<char, 32> text{};
    append({text.data(),
            std::to_chars(text.begin(), text.end(), number, std::chars_format::general, 6).ptr});
}

void JsonWriter::finish() {
    buffer_.push_back('\n');
    sink_({buffer_.data(), buffer_.size()});
    buffer_.clear();
}

}  // namespace waitscope::report
