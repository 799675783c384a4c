#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/file.h"

struct gzFile_s;

namespace waitscope::formats {

// Cuts a JSON file of any size, gzipped or not, into values that are small enough to be parsed.
class JsonStream {
public:
    explicit JsonStream(const Path& path);

    // The next character that is no white space, or 0 at the end.
    char peek();
    // Passes that character if it is this one.
    bool accept(char wanted);
    void expect(char wanted);
    void expect_end();
    // The text of the next value. It is valid until the next call, and the caller may change it.
    std::string& value();
    void skip_value() { scan_value(false); }
    // The same for an element of an array of objects. Gives null for one that has an unescaped
    // quote, and goes on after it.
    std::string* element();

    // These two call `read` for each member's key, in its quotes, or for each element. It must pass
    // the value.
    void for_each_member(const std::function<void(std::string_view quoted_key)>& read);
    void for_each_element(const std::function<void()>& read);

    // Throws an Error that says where the file is broken.
    [[noreturn]] void fail(std::string_view what) const;

private:
    bool refill();
    // Returns false if it has stopped at a quote that cannot be the end of its string.
    bool scan_value(bool keeps, bool stops_at_stray_quote = false);
    void skip_rest_of_element();

    Path path_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    std::vector<char> buffer_;
    std::string_view rest_;
    uint64_t bytes_read_ = 0;
    std::string value_;
};

}  // namespace waitscope::formats
