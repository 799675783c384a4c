#include "archive/recording_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <unistd.h>
#include <algorithm>
#include <cerrno>

#include "base/text.h"
#include "otf2/anchor.h"
#include "record/layout.h"

namespace waitscope::archive {
namespace {

namespace fs = std::filesystem;
namespace layout = record::layout;

constexpr const char* lock_name = "lock";
constexpr const char* running_name = "running";
constexpr const char* failures_name = "failures";

void lock_file(const File& file, int operation) {
    while (::flock(file.descriptor(), operation) != 0 && errno == EINTR) {
    }
}

bool try_lock(const File& file, int operation) {
    return ::flock(file.descriptor(), operation | LOCK_NB) == 0;
}

std::vector<std::string> distinct_lines(const Path& path) {
    std::vector<std::string> lines;
    if (const auto file = File::open_if_present(path, O_RDONLY)) {
        for (const std::string& line : lines_of(file->read_all())) {
            if (std::find(lines.begin(), lines.end(), line) == lines.end()) {
                lines.push_back(line);
            }
        }
    }
    return lines;
}

}  // namespace

// Others test the lock too, and hold it exclusively while they do. NFS gives an exclusive lock only
// to a writer.
Lock lock_on(const Path& path) {
    const std::optional<File> file =
        File::open_if_present(path, ::access(path.c_str(), W_OK) == 0 ? O_RDWR : O_RDONLY);
    if (!file || try_lock(*file, LOCK_EX)) {
        return Lock::Free;
    }
    if (errno != EWOULDBLOCK) {
        return Lock::Unknown;
    }
    lock_file(*file, LOCK_SH);
    return try_lock(*file, LOCK_EX) ? Lock::Free : Lock::Held;
}

RecordingFolder::RecordingFolder(Path directory)
    : directory_(std::move(directory)), path_(directory_ / layout::folder_name) {}

bool RecordingFolder::exists() const {
    std::error_code ignored;
    return fs::is_directory(path_, ignored);
}

std::optional<File> RecordingFolder::lock() const {
    std::optional<File> file = File::open_if_present(path_ / lock_name, O_RDWR | O_CREAT);
    if (file) {
        lock_file(*file, LOCK_EX);
    }
    // Whoever held the lock may have finished the recording.
    return exists() ? std::move(file) : std::nullopt;
}

File RecordingFolder::mark_as_running() const {
    File file(path_ / running_name, O_RDWR | O_CREAT);
    lock_file(file, LOCK_SH);
    return file;
}

bool RecordingFolder::is_marked_as_running() const {
    return lock_on(path_ / running_name) == Lock::Held;
}

bool RecordingFolder::is_being_finished() const {
    std::error_code ignored;
    return !exists() || fs::exists(otf2::archive_in(directory_).folder(), ignored);
}

void RecordingFolder::await_lock() const {
    if (const std::optional<File> file = File::open_if_present(path_ / lock_name, O_RDONLY)) {
        lock_file(*file, LOCK_SH);
    }
}

bool RecordingFolder::is_live() const {
    std::error_code ignored;
    const fs::directory_iterator entries(path_, ignored);
    return std::any_of(begin(entries), end(entries), [](const fs::directory_entry& entry) {
        const Path& file = entry.path();
        return (file.extension() == layout::live_suffix || file.filename() == running_name) &&
               lock_on(file) == Lock::Held;
    });
}

std::vector<std::string> RecordingFolder::notes() const {
    return distinct_lines(path_ / layout::notes_name);
}

void RecordingFolder::add_failure(const std::string& how) const {
    if (const auto file =
            File::open_if_present(path_ / failures_name, O_WRONLY | O_CREAT | O_APPEND)) {
        file->write(how + "\n");
    }
}

std::vector<std::string> RecordingFolder::failures() const {
    return distinct_lines(path_ / failures_name);
}

}  // namespace waitscope::archive
