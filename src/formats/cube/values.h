#pragma once

#include <optional>

#include "formats/cube/anchor_reader.h"
#include "trace/problems.h"

namespace waitscope::formats::cube {

profile::Fold fold_of(const StoredMetric& metric);

// A metric's values, exclusive of callees. Nothing if they are not single numbers.
std::optional<std::vector<profile::Cell>> read_values(const TarReader& tar, const Anchor& anchor,
                                                      const StoredMetric& metric,
                                                      trace::Problems& problems);

}  // namespace waitscope::formats::cube
