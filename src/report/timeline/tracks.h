#pragma once

#include <functional>

#include "report/timeline/marks.h"

namespace waitscope::report {

// One more region than the scene has, for a process's time outside all calls.
inline size_t own_code_region(const formats::Scene& scene) {
    return scene.regions().size();
}

using SpanSink = std::function<void(size_t track, const Span& span)>;

// Reads a location's events, and gives each of its tracks' spans, in order within a track.
void read_tracks(const formats::Scene& scene, LocationId location, std::span<const WaitSpan> waits,
                 const SpanSink& sink);

}  // namespace waitscope::report
