#pragma once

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
    // The text of the next value. It is valid until the next call, and the caller may change it.
    std::string& value();
    void skip_value() { scan_value(false); }

    // Throws an Error that says where the file is broken.
    [[noreturn]] void fail(std::string_view what) const;

private:
    bool refill();
    void scan_value(bool keeps);

    Path path_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    std::vector<char> buffer_;
    std::string_view rest_;
    uint64_t bytes_read_ = 0;
    std::string value_;
};

}  // namespace waitscope::formats
