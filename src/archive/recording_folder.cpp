#include "archive/recording_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>

#include "base/text.h"
#include "record/layout.h"

namespace waitscope::archive {
namespace {

namespace fs = std::filesystem;
namespace layout = record::layout;

constexpr const char* running_name = "running";
constexpr const char* failures_name = "failures";

void lock_file(const File& file, int operation) {
    while (::flock(file.descriptor(), operation) != 0 && errno == EINTR) {
    }
}

bool is_locked(const Path& path) {
    const std::optional<File> file = File::open_if_present(path, O_RDWR);
    return file && ::flock(file->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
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

RecordingFolder::RecordingFolder(Path directory)
    : directory_(std::move(directory)), path_(directory_ / layout::folder_name) {}

bool RecordingFolder::exists() const {
    std::error_code ignored;
    return fs::is_directory(path_, ignored);
}

std::optional<File> RecordingFolder::lock() const {
    std::optional<File> file = File::open_if_present(path_ / "lock", O_RDWR | O_CREAT);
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

bool RecordingFolder::is_live() const {
    std::error_code ignored;
    const fs::directory_iterator entries(path_, ignored);
    return std::any_of(begin(entries), end(entries), [](const fs::directory_entry& entry) {
        const Path& file = entry.path();
        return (file.extension() == layout::live_suffix || file.filename() == running_name) &&
               is_locked(file);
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
