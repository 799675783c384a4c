#pragma once

#include <string_view>

#include "record/system/system.h"

namespace waitscope::record {

// Lines for a process's journal. Fields are separated by spaces, and escaped as in URLs.
class JournalLines {
public:
    template <class... Fields>
    JournalLines& add(const char* word, const Fields&... fields) {
        begin(word);
        (field(fields), ...);
        return end();
    }

    void begin(const char* word) { text_ << word; }
    void field(std::string_view value);
    void field(uint64_t value) { text_ << " " << value; }
    JournalLines& end();

    std::string_view text() const { return text_.view(); }

private:
    Text text_;
};

}  // namespace waitscope::record
