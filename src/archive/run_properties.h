#pragma once

#include "archive/device_streams.h"
#include "archive/event_files.h"
#include "archive/translations.h"

namespace waitscope::archive {

// What is known about the recorded command beyond its journals, a line for each fact.
struct CommandFacts {
    std::vector<std::string> failures;
    std::vector<std::string> unrecorded_programs;
    std::string snapshot{};  // The value of that property, if it is to have it.
};

// What the steps of finishing have found out about the run.
struct RunFacts {
    const CommandFacts& command;
    const EventFiles& event_files;
    const std::vector<DeviceStreams>& devices;  // By rank.
    CallTreeFacts call_trees;
    const CodeNames& names;
    uint64_t first_time;
    bool is_summary;
};

// Writes the properties that tell a reader how the run ended, and what its recording lacks.
void write_run_properties(const Ranks& ranks, const Clocks& clocks, const RunFacts& facts,
                          otf2::ArchiveWriter& writer);

}  // namespace waitscope::archive
