#pragma once

#include "formats/ctf/communicators.h"

namespace waitscope::formats::ctf {

// The plug-in wants small, dense ids.
FlatMap<trace::MetricRef, uint32_t> number_metrics(const trace::Definitions& definitions);

// All at the time 0, ahead of every event.
void write_definitions(const Scene& scene, const Communicators& comms,
                       const IdVector<LocationId, uint64_t>& event_counts, const Path& file);

}  // namespace waitscope::formats::ctf
