#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "record/launchers.h"

namespace waitscope::launch {

using ::waitscope::record::Launcher;

// A parallel launch, of which this process is one rank.
struct Job {
    std::string id;
    Launcher launcher;
    uint32_t rank;
    std::optional<uint32_t> size;  // Unless the launcher does not tell it.
    bool has_several_programs;
};

// Set if waitscope was started by a launcher, together with others.
std::optional<Job> enclosing_job();

}  // namespace waitscope::launch
