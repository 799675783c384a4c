#pragma once

#include <functional>

#include "report/timeline/marks.h"

namespace waitscope::report {

using SpanSink = std::function<void(size_t track, const Span& span)>;

// Reads a location's events, and gives each of its tracks' spans, in order within a track.
void read_tracks(const formats::Scene& scene, LocationId location, std::span<const WaitSpan> waits,
                 const SpanSink& sink);

}  // namespace waitscope::report
