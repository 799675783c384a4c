#pragma once

#include "analysis/causes/path_sums.h"
#include "analysis/tables/delays.h"

// Sums up a location's time in an interval, by call path and without its waits.
namespace waitscope::analysis {

// Whether the interval is summed up much more quickly with BlockSums.
bool is_long(const SyncInterval& interval);

// `scratch` is empty before and after.
BlockSums sum_blocks(const CallTable& calls, const Column<Wait>& waits, PathSums<Ticks>& scratch);

// `sums` must be empty, and so may be `blocks`.
void add_net_times(const CallTable& calls, const Column<Wait>& waits, const BlockSums& blocks,
                   const SyncInterval& interval, PathSums<Ticks>& sums);

}  // namespace waitscope::analysis
