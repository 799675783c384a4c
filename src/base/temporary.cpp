#include "base/temporary.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace waitscope {
namespace {

constexpr const char* common_prefix = ".waitscope-";

int make_unique_folder(char* pattern) {
    return ::mkdtemp(pattern) == nullptr ? errno : 0;
}

}  // namespace

Path temporary_root() {
    const char* folder = std::getenv("TMPDIR");
    return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

TemporaryFolder::TemporaryFolder() : TemporaryFolder(temporary_root()) {}

TemporaryFolder::TemporaryFolder(const Path& parent)
    : folder_(parent / (std::string(common_prefix) + "XXXXXX"), make_unique_folder),
      path_(folder_.path()) {
    if (folder_.error() != 0) {
        throw_file_error("write into", parent.empty() ? "." : parent, folder_.error());
    }
}

// One that was listed a moment ago may be gone already.
bool is_temporary_folder(const Path& path) {
    using std::filesystem::file_type;
    std::error_code ignored;
    const file_type type = std::filesystem::status(path, ignored).type();
    return path.filename().string().starts_with(common_prefix) &&
           (type == file_type::directory || type == file_type::not_found);
}

File nameless_file(const Path& folder) {
    const TemporaryFolder place(folder);
    File file(place.path() / "scratch", O_RDWR | O_CREAT | O_EXCL);
    return file;
}

}  // namespace waitscope
