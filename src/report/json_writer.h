#pragma once

#include <fmt/format.h>

#include <concepts>
#include <functional>
#include <string_view>
#include <vector>

namespace waitscope::report {

using Sink = std::function<void(std::string_view)>;

// Streams JSON, since a profile's millions of cells would not fit a document tree.
class JsonWriter {
public:
    explicit JsonWriter(Sink sink) : sink_(std::move(sink)) {}

    template <std::invocable Members>
    void object(Members&& write_members) {
        open('{');
        write_members();
        close('}');
    }

    template <std::invocable Items>
    void array(Items&& write_items) {
        open('[');
        write_items();
        close(']');
    }

    template <class Range, class WriteItem>
    void array(const Range& items, WriteItem&& write_item) {
        open('[');
        for (const auto& item : items) {
            write_item(item);
        }
        close(']');
    }

    template <class... Values>
    void tuple(const Values&... values) {
        open('[');
        (value(values), ...);
        close(']');
    }

    JsonWriter& key(std::string_view name);

    // Invalid UTF-8 becomes U+FFFD.
    void value(std::string_view text);
    void value(std::nullptr_t);
    void value(double number);
    // To six digits, unless it is whole.
    void rounded(double number);
    template <std::integral Integer>
    void value(Integer number) {
        separate();
        if constexpr (std::same_as<Integer, bool>) {
            append(number ? "true" : "false");
        } else {
            const fmt::format_int digits(number);
            append({digits.data(), digits.size()});
        }
    }
    template <class T>
    void value(const std::vector<T>& values) {
        array(values, [&](const T& item) { value(item); });
    }

    // A value that another writer has written.
    void written(std::string_view json) {
        separate();
        append(json);
    }

    // Starts the next value or key on a line of its own.
    void new_line() { wants_new_line_ = true; }
    void finish();

private:
    void separate();
    void open(char bracket);
    void close(char bracket);
    void append(std::string_view text) { buffer_.append(text.begin(), text.end()); }

    Sink sink_;
    fmt::memory_buffer buffer_;
    bool needs_comma_ = false;
    bool wants_new_line_ = false;
};

// The text of the one value that `write` writes.
template <std::invocable<JsonWriter&> Write>
std::string as_json(Write&& write) {
    std::string text;
    JsonWriter json([&](std::string_view more) { text += more; });
    write(json);
    json.finish();
    return text;
}

}  // namespace waitscope::report
