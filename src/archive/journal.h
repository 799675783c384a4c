#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "record/layout.h"
#include "trace/definitions.h"

namespace waitscope::archive {

struct ClockReading {
    uint64_t ticks;
    uint64_t monotonic_nanoseconds;
    uint64_t unix_nanoseconds;
};

struct WorldRank {
    std::string world;  // Whatever the launcher offered; two worlds may share it.
    uint32_t rank;
    uint32_t size;
};

struct JournalComm {
    uint32_t ref;
    record::layout::CommOrigin origin;
    uint32_t parent;
    uint32_t tag;
    // World ranks as runs of "first:stride:count", or "=" for the parent's.
    std::string members;
    std::string remote_members;
};

// What one recorded process wrote down. Refs are its own.
struct Journal {
    Path path;
    std::string host;
    std::string clock_name;  // Equal for processes that read the same clock.
    std::vector<std::string> command;
    std::vector<ClockReading> readings;
    uint32_t threads = 0;
    std::map<uint32_t, trace::Region> regions;
    std::optional<WorldRank> rank;
    std::vector<JournalComm> comms;  // In order of creation.
    std::vector<std::string> losses;

    Path thread_file(uint32_t thread, const char* suffix) const;
};

// The journals in a recording's folder, in the order in which their processes started. Processes
// that were killed before they had written anything of use are left out.
std::vector<Journal> read_journals(const Path& folder);

}  // namespace waitscope::archive
