#include "analysis/causes/extra_work.h"

#include <tbb/enumerable_thread_specific.h>

namespace waitscope::analysis {

void ExtraWork::add(LocationId location, const SyncInterval& interval,
                    PathSums<Ticks>& sums) const {
    add_net_times(tables_.calls[location], tables_.waits[location],
                  tables_.delays.block_sums[location], interval, sums);
}

PathSums<Ticks>& ExtraWork::net_times(LocationId location, const SyncInterval& interval) {
    add(location, interval, causer_);
    return causer_;
}

PathSums<Ticks>& ExtraWork::compare(LocationId causer, size_t delay) {
    const Delays& delays = tables_.delays;
    const Delay& row = delays.rows[causer][delay];
    add(causer, delays.intervals[causer][delay], causer_);
    if (tables_.partition.locations().contains(row.wait.location)) {
        add(row.wait.location, delays.wait_intervals[row.wait.location][row.wait.index], waiter_);
        causer_.reduce_by(waiter_);
        return causer_;
    }
    const Column<WaiterTime>& times = delays.waiter_times[causer];
    auto time = std::partition_point(
        times.begin(), times.end(), [&](const WaiterTime& each) { return each.key() < row.key(); });
    for (; time != times.end() && time->wait == row.wait; ++time) {
        causer_.reduce(time->path, time->time);
    }
    return causer_;
}

void for_each_causer(const DelayTables& tables,
                     const std::function<void(LocationId, ExtraWork&)>& work) {
    tbb::enumerable_thread_specific<ExtraWork> readers(tables);
    tables.partition.for_each_location(
        [&](LocationId location) { work(location, readers.local()); });
}

}  // namespace waitscope::analysis
