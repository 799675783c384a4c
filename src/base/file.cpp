#include "base/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace waitscope {
namespace {

namespace fs = std::filesystem;

int open_descriptor(const std::string& path, int flags) {
    return ::open(path.c_str(), flags | O_CLOEXEC, 0666);
}

void write_fully(int descriptor, std::string_view bytes, const std::string& path) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(written);
        } else if (errno != EINTR) {
            throw_file_error("write", path, errno);
        }
    }
}

}  // namespace

void throw_file_error(std::string_view action, const Path& path, int error_number) {
    throw Error(fmt::format("cannot {} {}: {}", action, path.string(),
                            std::generic_category().message(error_number)));
}

std::vector<Path> entries_of(const Path& folder) {
    std::error_code ignored;
    return {fs::directory_iterator(folder, ignored), {}};
}

File::File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}

File::File(const std::string& path, int open_flags)
    : descriptor_(open_descriptor(path, open_flags)), path_(path) {
    if (descriptor_ < 0) {
        throw_file_error((open_flags & O_ACCMODE) == O_RDONLY ? "read" : "write", path, errno);
    }
}

std::optional<File> File::open_if_present(const std::string& path, int open_flags) {
    const int descriptor = open_descriptor(path, open_flags);
    if (descriptor >= 0) {
        return File(descriptor, path);
    }
    if (errno == ENOENT || errno == ENOTDIR) {
        return std::nullopt;
    }
    throw_file_error("open", path, errno);
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(path_, other.path_);
    return *this;
}

File::~File() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

uint64_t File::size() const {
    struct stat status {};
    if (::fstat(descriptor_, &status) != 0) {
        throw_file_error("read", path_, errno);
    }
    return status.st_size;
}

size_t File::read_at(uint64_t offset, std::span<uint8_t> into) const {
    size_t done = 0;
    while (done < into.size()) {
        const ssize_t got = ::pread(descriptor_, into.data() + done, into.size() - done,
                                    static_cast<off_t>(offset + done));
        if (got == 0) {
            break;
        }
        if (got > 0) {
            done += got;
        } else if (errno != EINTR) {
            throw_file_error("read", path_, errno);
        }
    }
    return done;
}

std::string File::read_all() const {
    std::string content(size(), '\0');
    content.resize(read_at(0, {reinterpret_cast<uint8_t*>(content.data()), content.size()}));
    return content;
}

void File::write(std::string_view bytes) const {
    write_fully(descriptor_, bytes, path_);
}

void File::write(std::span<const uint8_t> bytes) const {
    write(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

void File::truncate(uint64_t size) const {
    const auto end = static_cast<off_t>(size);
    if (::ftruncate(descriptor_, end) != 0 || ::lseek(descriptor_, end, SEEK_SET) < 0) {
        throw_file_error("write", path_, errno);
    }
}

void File::close() {
    if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) {
        throw_file_error("write", path_, errno);
    }
}

OutputFile::OutputFile(const Path& path) : path_(path) {
    std::error_code ignored;
    if (path == "-") {
        path_ = "standard output";
        descriptor_ = ::dup(STDOUT_FILENO);
    } else if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
        descriptor_ = open_descriptor(path, O_WRONLY);
    } else {
        if (fs::is_symlink(path, ignored) && fs::exists(path, ignored)) {
            path_ = fs::canonical(path);
        }
        const size_t name = std::hash<std::string>()(path_.filename());
        draft_path_ =
            path_.parent_path() / fmt::format(".waitscope-{}-{:x}.part", ::getpid(), name);
        // Only tried for now, so that a command that is killed before it writes leaves nothing.
        open_draft();
        ::close(std::exchange(descriptor_, -1));
        draft_.reset();
        return;
    }
    if (descriptor_ < 0) {
        throw_file_error("write", path_, errno);
    }
}

void OutputFile::open_draft() {
    if (descriptor_ >= 0) {
        return;
    }
    draft_.emplace(draft_path_, [this](const char* path) {
        descriptor_ = ::open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        return descriptor_ < 0 ? errno : 0;
    });
    if (draft_->error() != 0) {
        throw_file_error("write", path_, draft_->error());
    }
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

void OutputFile::write(std::string_view text) {
    open_draft();
    write_fully(descriptor_, text, path_.native());
}

void OutputFile::commit() {
    open_draft();
    if (::close(std::exchange(descriptor_, -1)) != 0 ||
        (draft_ && ::rename(draft_path_.c_str(), path_.c_str()) != 0)) {
        throw_file_error("write", path_, errno);
    }
    draft_.reset();
}

}  // namespace waitscope
