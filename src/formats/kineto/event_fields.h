#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"

namespace waitscope::formats {

// The strings and numbers in a JSON object, as text, since writers disagree on which is which.
class Fields {
public:
    // The first of the keys that is there, or nothing.
    std::string_view operator()(Words keys) const;
    std::string_view operator()(std::string_view key) const { return (*this)({key}); }

private:
    friend class EventParser;

    std::vector<std::pair<std::string_view, std::string_view>> members_;
};

// Parses one object at a time. Its fields are valid until the next.
class EventParser {
public:
    EventParser();
    ~EventParser();

    // Mends strings that are not escaped or not UTF-8. False if it is no object even then.
    bool parse(std::string& text);

    Fields event;
    Fields args;

private:
    struct Engine;

    bool try_to_parse(std::string& text);

    std::unique_ptr<Engine> engine_;
};

// A decimal number times 10 to the `power`, rounded, without the errors of floating point.
std::optional<int64_t> fixed_point(std::string_view number, int power = 0);

}  // namespace waitscope::formats
