#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "trace/problems.h"

namespace waitscope::formats {

struct Imported {
    uint64_t processes = 0;
    uint64_t calls = 0;
    uint64_t kernels = 0;
    uint64_t kernel_nanoseconds = 0;
    uint64_t copies = 0;
    std::vector<std::string> notes{};
    std::vector<trace::Problem> problems{};
};

// Whether it is another tool's trace, or a folder of those without an OTF2 archive. That includes
// formats which `import_traces` only names, with what to do.
bool is_importable(const Path& input);
std::vector<Path> importable_files_in(const Path& folder);
// Whether it is an OTF 1 trace or its folder, which has all ranks of a run.
bool is_otf1(const Path& input);

// Makes one archive of other tools' traces, or of folders that hold them. `directory` must not hold
// an archive.
Imported import_traces(const std::vector<Path>& inputs, const Path& directory);

}  // namespace waitscope::formats
