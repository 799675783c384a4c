#pragma once

#include <optional>
#include <string>

#include "archive/recording_folder.h"
#include "launch/environment.h"

namespace waitscope::launch {

// The right to record into a directory. The ranks of one job share it; nobody else does.
class OutputClaim {
public:
    // Throws an Error if the directory cannot be written, or holds a recording and `force` is off.
    static OutputClaim named(const Path& directory, bool force, const std::optional<Job>& job);
    // The first free one of waitscope-PROGRAM-1, -2 and so on.
    static OutputClaim fresh(const std::string& program, const std::optional<Job>& job);

    const archive::RecordingFolder& folder() const { return folder_; }

    enum class Release {
        Last,
        OthersAtWork,
        OthersUnseen,  // The job's other ranks have not begun, or do not record into this folder.
        Vanished,
    };

    // Says that this process's command has ended.
    Release release();
    // For a run that recorded nothing: removes what the claim made.
    void withdraw() const;

private:
    OutputClaim(const Path& directory, const std::optional<Job>& job);
    bool try_claim(bool force);

    archive::RecordingFolder folder_;
    std::optional<Job> job_;
    bool made_directory_ = false;
    std::optional<File> running_;
};

}  // namespace waitscope::launch
