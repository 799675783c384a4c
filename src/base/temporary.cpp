#include "base/temporary.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>

namespace waitscope {

Path temporary_root() {
    const char* folder = std::getenv("TMPDIR");
    return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

TemporaryFolder::TemporaryFolder() : TemporaryFolder(temporary_root()) {}

TemporaryFolder::TemporaryFolder(const Path& parent) {
    std::string name = parent / ".waitscope-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
        throw_file_error("write into", parent.empty() ? "." : parent, errno);
    }
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

File nameless_file(const Path& folder) {
    const TemporaryFolder place(folder);
    File file(place.path() / "scratch", O_RDWR | O_CREAT | O_EXCL);
    return file;
}

}  // namespace waitscope
