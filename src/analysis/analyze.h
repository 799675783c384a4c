#pragma once

#include "analysis/options.h"
#include "analysis/result.h"
#include "exchange/exchange.h"
#include "otf2/archive_reader.h"

namespace waitscope::analysis {

// One partition's part of an analysis. The first partition's result is the whole one.
Result analyze_partition(const otf2::ArchiveReader& archive, const Options& options,
                         exchange::Exchange& exchange);

// A whole analysis in this process. The result does not depend on the number of partitions or
// threads; one partition is fastest, since its threads share all records without copying them.
Result analyze(const otf2::ArchiveReader& archive, const Options& options, uint32_t partitions = 1);

}  // namespace waitscope::analysis
