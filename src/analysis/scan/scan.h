#pragma once

#include "analysis/clocks/time_map.h"
#include "analysis/partition.h"
#include "analysis/path_tree.h"
#include "otf2/archive_reader.h"

namespace waitscope::analysis {

// Reads each of the partition's locations once, into its timeline.
void scan(const otf2::ArchiveReader& archive, const RegionCatalog& regions,
          const TimeMaps& corrections, Partition& partition);

// Numbers the call paths of all partitions alike, and tells each timeline the numbers of its own.
CallTree unify_paths(Partition& partition);

}  // namespace waitscope::analysis
