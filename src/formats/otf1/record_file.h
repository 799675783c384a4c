#pragma once

#include <array>
#include <functional>

#include "base/file.h"
#include "trace/problems.h"

namespace waitscope::formats::otf1 {

// The number of a process, a function or anything else that is defined. 0 is none.
using Token = uint64_t;

// Empty unless all of `text` is a hexadecimal number.
std::optional<uint64_t> hex_number(std::string_view text);
// Of a list like "1,2,a,".
std::vector<Token> hex_numbers(std::string_view list);

// A line like `S2L80T7C3`: keywords in capitals, each with a number, a list or a quoted text. The
// first keyword is the record's kind. Those of the long format, like `SEND 2 LEN 80`, are given in
// their short form.
class Record {
public:
    explicit Record(std::string_view line);

    // Empty if the line is no record.
    std::string_view kind() const { return count_ > 0 ? fields_[0].keyword : ""; }
    Token subject() const { return hex_number(fields_[0].value).value_or(0); }
    // These two give 0 or nothing for a field that is left out.
    uint64_t number(std::string_view keyword) const {
        return hex_number(text(keyword)).value_or(0);
    }
    std::string_view text(std::string_view keyword) const;

private:
    struct Field {
        std::string_view keyword;
        std::string_view value;
    };

    std::array<Field, 10> fields_;
    size_t count_ = 0;
};

// The file of one stream's "def" or "events", compressed or not, if there is one.
std::optional<Path> file_of_stream(const Path& master, Token stream, std::string_view content);

// Visits the whole lines, up to any damage, which becomes a problem.
void for_each_line(const Path& file, trace::Problems& problems,
                   const std::function<void(std::string_view)>& visit);

using EventVisitor = std::function<void(Token process, uint64_t time, const Record& event)>;
void for_each_event(const Path& file, trace::Problems& problems, const EventVisitor& visit);

}  // namespace waitscope::formats::otf1
