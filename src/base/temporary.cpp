#include "base/temporary.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/host.h"

namespace waitscope {
namespace {

constexpr const char* common_prefix = ".waitscope-";

// Hosts may share the folder.
std::string own_prefix() {
    return fmt::format("{}{:x}-{}-", common_prefix, std::hash<std::string>()(host_name()),
                       ::getpid());
}

}  // namespace

Path temporary_root() {
    const char* folder = std::getenv("TMPDIR");
    return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

TemporaryFolder::TemporaryFolder() : TemporaryFolder(temporary_root()) {}

TemporaryFolder::TemporaryFolder(const Path& parent) {
    std::string name = parent / (own_prefix() + "XXXXXX");
    if (::mkdtemp(name.data()) == nullptr) {
        throw_file_error("write into", parent.empty() ? "." : parent, errno);
    }
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

bool is_temporary_folder(const Path& path) {
    std::error_code ignored;
    return path.filename().string().starts_with(common_prefix) &&
           std::filesystem::is_directory(path, ignored);
}

void remove_own_temporaries() {
    for (const Path& entry : entries_of(temporary_root())) {
        std::error_code ignored;
        if (entry.filename().string().starts_with(own_prefix())) {
            std::filesystem::remove_all(entry, ignored);
        }
    }
}

File nameless_file(const Path& folder) {
    const TemporaryFolder place(folder);
    File file(place.path() / "scratch", O_RDWR | O_CREAT | O_EXCL);
    return file;
}

}  // namespace waitscope
