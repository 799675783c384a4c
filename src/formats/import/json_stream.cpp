#include "formats/import/json_stream.h"

#include <fmt/core.h>
#include <zlib.h>

#include "base/error.h"
#include "base/text.h"

namespace waitscope::formats {
namespace {

bool is_space(char letter) {
    return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

// Finds where a value ends, in text that comes in pieces.
class ValueEnd {
public:
    explicit ValueEnd(bool stops_at_stray_quote) : stops_at_stray_quote_(stops_at_stray_quote) {}

    bool is_found() const { return is_found_; }
    bool has_stray_quote() const { return has_stray_quote_; }

    // Returns how much of the text belongs to the value.
    size_t scan(std::string_view text) {
        for (size_t index = 0; index < text.size(); ++index) {
            const char letter = text[index];
            if (in_string_) {
                in_string_ = is_escaped_ || letter != '"';
                is_escaped_ = !is_escaped_ && letter == '\\';
                is_found_ = !in_string_ && depth_ == 0;
                follows_string_ = stops_at_stray_quote_;
            } else if (follows_string_ && letter != ':' && !ends_a_number(letter)) {
                is_found_ = has_stray_quote_ = true;
                return index;
            } else if (depth_ == 0 && ends_a_number(letter)) {
                is_found_ = true;
                return index;
            } else {
                follow_structure(letter);
            }
            if (is_found_) {
                return index + 1;
            }
        }
        return text.size();
    }

private:
    static bool ends_a_number(char letter) {
        return letter == ',' || letter == '}' || letter == ']' || is_space(letter);
    }

    void follow_structure(char letter) {
        follows_string_ = follows_string_ && is_space(letter);
        if (letter == '"') {
            in_string_ = true;
        } else if (letter == '{' || letter == '[') {
            ++depth_;
        } else if (letter == '}' || letter == ']') {
            is_found_ = --depth_ == 0;
        }
    }

    const bool stops_at_stray_quote_;
    size_t depth_ = 0;
    bool follows_string_ = false;
    bool has_stray_quote_ = false;
    bool in_string_ = false;
    bool is_escaped_ = false;
    bool is_found_ = false;
};

}  // namespace

JsonStream::JsonStream(const Path& path)
    : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose), buffer_(size_t{1} << 18) {
    if (!file_) {
        throw_file_error("read", path, errno);
    }
    if (!refill()) {
        throw Error(path.string() + " is empty");
    }
    if (starts_with_any(rest_, {"\xff\xfe", "\xfe\xff"})) {
        throw Error(path.string() + " is in UTF-16; `iconv -f UTF-16 -t UTF-8` converts it");
    }
    rest_.remove_prefix(rest_.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

void JsonStream::fail(std::string_view what) const {
    throw Error(fmt::format("{} {}, at byte {} of its text", path_.string(), what,
                            with_separators(bytes_read_ - rest_.size())));
}

bool JsonStream::refill() {
    const int size = gzread(file_.get(), buffer_.data(), static_cast<unsigned>(buffer_.size()));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) {
        throw_file_error("read", path_, errno);
    }
    if (size <= 0 && status != Z_OK) {
        fail(status == Z_BUF_ERROR ? "is truncated" : "has corrupt gzip data");
    }
    rest_ = {buffer_.data(), static_cast<size_t>(size)};
    bytes_read_ += rest_.size();
    return size > 0;
}

char JsonStream::peek() {
    do {
        while (!rest_.empty() && is_space(rest_.front())) {
            rest_.remove_prefix(1);
        }
    } while (rest_.empty() && refill());
    return rest_.empty() ? '\0' : rest_.front();
}

bool JsonStream::accept(char wanted) {
    const bool is_there = peek() == wanted;
    rest_.remove_prefix(is_there ? 1 : 0);
    return is_there;
}

void JsonStream::expect(char wanted) {
    if (!accept(wanted)) {
        fail(rest_.empty() ? "is truncated"
                           : fmt::format("is no valid JSON: '{}' is missing", wanted));
    }
}

void JsonStream::expect_end() {
    if (peek() != '\0') {
        fail("has more text after its JSON");
    }
}

bool JsonStream::scan_value(bool keeps, bool stops_at_stray_quote) {
    constexpr size_t largest_value = size_t{64} << 20;
    value_.clear();
    peek();
    ValueEnd end(stops_at_stray_quote);
    while (!end.is_found()) {
        if (rest_.empty() && !refill()) {
            fail("is truncated");
        }
        const size_t length = end.scan(rest_);
        value_.append(rest_.substr(0, keeps ? length : 0));
        rest_.remove_prefix(length);
        if (value_.size() > largest_value) {
            fail("is no valid JSON: a quote or a bracket is not closed within 64 MiB");
        }
    }
    return !end.has_stray_quote();
}

// Quotes no longer tell where strings are. So the element is taken to end at a brace that the next
// one or the array's end follows.
void JsonStream::skip_rest_of_element() {
    while (true) {
        const char letter = peek();
        if (rest_.empty()) {
            fail("is truncated");
        }
        rest_.remove_prefix(1);
        if (letter == '}' && (peek() == ']' || (accept(',') && peek() == '{'))) {
            return;
        }
    }
}

std::string* JsonStream::element() {
    if (scan_value(true, true)) {
        return &value_;
    }
    skip_rest_of_element();
    return nullptr;
}

void JsonStream::for_each_member(const std::function<void(std::string_view quoted_key)>& read) {
    expect('{');
    while (peek() != '}') {
        const std::string key = value();
        expect(':');
        read(key);
        if (!accept(',')) {
            break;
        }
    }
    expect('}');
}

void JsonStream::for_each_element(const std::function<void()>& read) {
    expect('[');
    while (peek() != ']') {
        read();
        if (!accept(',')) {
            break;
        }
    }
    expect(']');
}

std::string& JsonStream::value() {
    scan_value(true);
    return value_;
}

}  // namespace waitscope::formats
