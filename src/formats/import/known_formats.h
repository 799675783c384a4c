#pragma once

#include <string>

#include "base/file.h"

namespace waitscope::formats {

// In the order in which a folder's files are preferred, if one run is there in several formats.
enum class Format : uint8_t {
    Otf2,
    Otf1,
    Nsight,
    Rocpd,
    Rocprofv3,
    Chrome,
    NotRead,
    OtherJsonList,  // It does not begin with events.
    Unknown
};

struct Recognition {
    Format format = Format::Unknown;
    // If it is not read, and something is known of it: a sentence that names the file and its
    // format, and says what to do.
    std::string refusal{};
};

// By its content alone. A pipe's can be read only once, so it is taken for Chrome's JSON.
Recognition recognise(const Path& file);

}  // namespace waitscope::formats
