#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace waitscope::archive {

enum class Lock : uint8_t { Free, Held, Unknown };

// Whether a process that is at work holds the file's shared lock.
Lock lock_on(const Path& file);

// The part of an output directory that exists from the start of a run until its archive is made.
// Locks are advisory, and on a file system without them everything counts as unlocked.
class RecordingFolder {
public:
    explicit RecordingFolder(Path directory);

    const Path& directory() const { return directory_; }
    const Path& path() const { return path_; }
    bool exists() const;

    // Held while the folder is claimed, counted or finished. Empty if the folder is gone.
    std::optional<File> lock() const;
    // Held by `waitscope record` while its command runs.
    File mark_as_running() const;
    bool is_marked_as_running() const;
    // Whether a `waitscope record`, or a process that it records, is still at work.
    bool is_live() const;

    // Whether a command has begun to make the archive, and so to move the files.
    bool is_being_finished() const;
    // Returns when no command holds the lock. It needs no right to write.
    void await_lock() const;

    // The distinct reasons that processes gave for not being recorded.
    std::vector<std::string> notes() const;
    // How the command has failed, in words; under a launcher, any rank's.
    void add_failure(const std::string& how) const;
    std::vector<std::string> failures() const;

private:
    Path directory_;
    Path path_;
};

}  // namespace waitscope::archive
