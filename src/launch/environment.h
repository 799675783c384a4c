#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace waitscope::launch {

// A parallel launch, of which this process is one rank.
struct Job {
    std::string id;
    uint32_t size;
    bool has_several_programs;
};

// Set if waitscope was started by a launcher, together with others.
std::optional<Job> enclosing_job();

// Throws an Error if this installation has no recorder.
Path find_recorder();

// This process's environment, with what makes a program load the recorder and write into `folder`.
std::vector<std::string> recording_environment(const Path& recorder, const Path& folder,
                                               bool map_files);

}  // namespace waitscope::launch
