#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "launch/record.h"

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

using Variables = std::map<std::string, std::string>;

// What makes a program load the recorder and write into `folder`.
Variables recording_variables(const Path& recorder, const Path& folder,
                              const RecordOptions& options);

// Open MPI's launcher passes variables on to other hosts only if it is told to. Others always do.
void pass_to_other_hosts(const Path& executable, Command& command, Variables& variables);

// This process's, with these changes.
std::vector<std::string> environment_with(const Variables& changed);

}  // namespace waitscope::launch
