#include "support/scratch.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>

namespace waitscope::test {

Scratch::Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "waitscope-test-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) {
        throw_file_error("make", pattern, errno);
    }
    path_ = pattern;
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const Path& path) {
    return File(path, O_RDONLY).read_all();
}

void write_file(const Path& path, std::string_view content) {
    File(path, O_WRONLY | O_CREAT | O_TRUNC).write(content);
}

}  // namespace waitscope::test
