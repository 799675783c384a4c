#pragma once

#include <string>

#include "base/file.h"

namespace waitscope::test {

// A temporary folder that is removed with the object.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    const Path& path() const { return path_; }
    Path operator/(const Path& name) const { return path_ / name; }

private:
    Path path_;
};

std::string read_file(const Path& path);
void write_file(const Path& path, std::string_view content);

}  // namespace waitscope::test
