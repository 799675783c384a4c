#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace waitscope::formats {

struct Imported {
    uint64_t processes = 0;
    uint64_t calls = 0;
    uint64_t kernels = 0;
    uint64_t kernel_nanoseconds = 0;
    uint64_t copies = 0;
    std::vector<std::string> notes;
};

// Whether it is a JSON file or an SQLite database, or a folder of those without an OTF2 archive.
bool is_importable(const Path& input);
std::vector<Path> importable_files_in(const Path& folder);

// Makes one archive of Kineto or Chrome traces and rocpd databases, or of folders that hold them.
// `directory` must not hold an archive.
Imported import_traces(const std::vector<Path>& inputs, const Path& directory);

}  // namespace waitscope::formats
