#pragma once

#include "archive/call_trees.h"
#include "archive/clocks.h"
#include "archive/time_extent.h"
#include "otf2/device_writer.h"

namespace waitscope::archive {

// What the devices of one rank did.
struct DeviceStreams {
    std::vector<otf2::WrittenLane> lanes;  // They have their event files, but are not yet defined.
    TimeExtent extent;                     // On the archive's clock.
    std::vector<std::string> losses;
};

// Converts the ranks' device logs to event files in `staged`, several ranks at a time, and defines
// the regions that they use. Returns a result for each rank.
std::vector<DeviceStreams> write_device_streams(const Ranks& ranks, const Clocks& clocks,
                                                CallTrees& call_trees,
                                                const otf2::ArchivePaths& staged);

}  // namespace waitscope::archive
