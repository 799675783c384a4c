#pragma once

#include <functional>
#include <memory>

#include "archive/journal.h"
#include "archive/time_extent.h"
#include "otf2/device_writer.h"
#include "record/device_layout.h"

namespace waitscope::archive {

// The ref that events have for a region of work.
using WorkRegions = std::function<uint32_t(const trace::Region& region, const std::string& symbol)>;

struct DeviceSurvey;

bool has_device_log(const Journal& journal);

// Reads what one process's devices did, in two passes. Only `define_regions`, which comes between
// them, touches anything that processes share.
class DeviceLog {
public:
    // The first pass, which fits the devices' clocks and finds the regions.
    DeviceLog(const Journal& journal, long double ticks_per_nanosecond);
    DeviceLog(DeviceLog&&) noexcept;
    ~DeviceLog();

    void define_regions(const WorkRegions& regions);
    // The second pass. The work's times, and their extent, are on the process's clock.
    TimeExtent hand_to(otf2::DeviceWriter& writer);

    std::vector<std::string> losses() const;

private:
    std::unique_ptr<DeviceSurvey> survey_;
};

}  // namespace waitscope::archive
