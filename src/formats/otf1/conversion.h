#pragma once

#include "formats/import/capture.h"
#include "formats/import/import.h"
#include "formats/otf1/teams.h"

namespace waitscope::formats::otf1 {

// What the threads and streams of one trace share while they are converted.
struct Conversion {
    const Definitions& definitions;
    otf2::ArchiveWriter& writer;
    trace::Problems& problems;
    Catalog catalog;
    Teams teams;
    otf2::DeviceWriter devices;
    trace::StringRef program;
    IdVector<otf2::StreamId, uint32_t> ranks_of_streams{};
    TimeRange times{};
    Imported totals{};
    int64_t kernel_ticks = 0;
    uint64_t mixed_waits = 0;  // Calls of MPI_Waitall that receive, and may complete sends too.
};

}  // namespace waitscope::formats::otf1
