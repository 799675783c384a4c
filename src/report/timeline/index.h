#pragma once

#include <map>

#include "report/json_writer.h"
#include "report/timeline/piece.h"
#include "report/timeline/pyramid.h"

namespace waitscope::report {

struct Window {
    std::vector<LocationId> locations;
    Nanoseconds from;
    Nanoseconds to;
    Nanoseconds resolution;
};

// A whole timeline, in the analysis's store. The scene must be of the whole trace, and outlive it.
class TimelineIndex {
public:
    explicit TimelineIndex(const formats::Scene& scene);

    size_t location_count() const { return tracks_.size(); }

    // A JSON array with a piece for each location.
    std::string window(const Window& window) const;
    // What each location does in the window, exactly: [{location, regions, waits}...]. The regions
    // are those of `times_of_regions`, and the waits are [[metric, its time]...].
    std::string contents(const Window& window) const;

    // The rest are about the window's first location, and exact at any length.
    // [[region, its own time, the waiting in that]...]
    std::string times_of_regions(const Window& window) const;
    // The starts of the first and the last wait that start in the window, or [].
    std::string outer_waits(const Window& window) const;
    // The first messages and launches that have an end in the window.
    std::string links(const Window& window) const;

private:
    void write_regions(JsonWriter& json, LocationId location, const Window& window) const;

    const formats::Scene& scene_;
    IdVector<LocationId, std::map<size_t, Pyramid>> tracks_;  // By their numbers.
};

}  // namespace waitscope::report
