#pragma once

#include <functional>

#include "archive/journal.h"
#include "otf2/device_writer.h"
#include "record/device_layout.h"

namespace waitscope::archive {

struct DeviceLogFacts {
    std::vector<otf2::StreamId> streams;
    uint64_t first_time = UINT64_MAX;  // On the process's own clock.
    uint64_t last_time = 0;
    std::vector<std::string> losses;
};

// The ref that events have for a region of work.
using WorkRegions = std::function<uint32_t(const trace::Region& region, const std::string& symbol)>;

// Hands what a process's devices did to the writer, on the process's clock.
DeviceLogFacts read_device_log(const Journal& journal, long double ticks_per_nanosecond,
                               const WorkRegions& regions, otf2::DeviceWriter& writer);

}  // namespace waitscope::archive
