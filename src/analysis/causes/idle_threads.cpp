#include "analysis/causes/idle_threads.h"

#include <algorithm>
#include <map>

#include "analysis/causes/path_sums.h"

namespace waitscope::analysis {
namespace {

using RegionTimes = std::map<CallPathId, Ticks>;

LocalPathId outermost_region(const CallTable& calls, LocalPathId path) {
    while (calls.paths[path].parent != none<LocalPathId> &&
           calls.paths[calls.paths[path].parent].is_threaded) {
        path = calls.paths[path].parent;
    }
    return path;
}

// A thread's time in each outermost parallel region. Tasks count for the regions as a whole.
RegionTimes time_in_regions(const CallTable& calls, Ticks& in_tasks) {
    RegionTimes times;
    for (const LocalPathId path : calls.paths.ids()) {
        if (calls.paths[path].is_threaded && calls.paths[path].time > 0) {
            const LocalPathId region = outermost_region(calls, path);
            const bool is_task = calls.paths[region].region.origin == RegionKey::Origin::Artificial;
            (is_task ? in_tasks : times[calls.global_paths[region]]) += calls.paths[path].time;
        }
    }
    return times;
}

// Where tasks ran is not kept, so a difference in task time is evened out over the regions in turn.
void charge_worker(const CallTable& master, const CallTable& worker, Ledger& ledger) {
    for (const LocalPathId path : master.paths.ids()) {
        if (!master.paths[path].is_threaded) {
            ledger.charge_once("omp_idle_threads"_metric, master.global_paths[path],
                               static_cast<double>(master.paths[path].time));
        }
    }
    Ticks master_tasks = 0;
    Ticks own_tasks = 0;
    const RegionTimes spans = time_in_regions(master, master_tasks);
    RegionTimes own = time_in_regions(worker, own_tasks);
    Ticks unexplained = std::max<Ticks>(0, own_tasks - master_tasks);
    for (const auto& [region, span] : spans) {
        const Ticks missing = std::max<Ticks>(0, span - own[region]);
        const Ticks explained = std::min(missing, unexplained);
        unexplained -= explained;
        ledger.charge_once("omp_limited_parallelism"_metric, region,
                           static_cast<double>(missing - explained));
    }
}

Column<IdleRange> charge_master(const Calls& calls, LocationId master,
                                const Column<CallInterval>& serial_intervals,
                                const Column<Wait>& waits, double workers, Ledger& ledger) {
    PathSums<Ticks> sums(calls.tree.size());
    Column<IdleRange> ranges(waits.store());
    uint32_t next_wait = 0;
    for (const CallInterval& interval : serial_intervals) {
        sums.add_interval(calls[master], interval);
        while (next_wait < waits.size() && interval.from != none<CallId> &&
               waits[next_wait].point.call < interval.from) {
            ++next_wait;
        }
        const uint32_t first_wait = next_wait;
        for (; next_wait < waits.size() && waits[next_wait].point.call < interval.to; ++next_wait) {
            sums.reduce(waits[next_wait].path, waits[next_wait].duration);
        }
        if (first_wait < next_wait) {
            ranges.push_back({first_wait, next_wait, workers});
        }
        sums.drain([&](CallPathId path, Ticks time) {
            ledger.charge("delay_ompidle"_metric, path, workers * static_cast<double>(time));
        });
    }
    return ranges;
}

}  // namespace

Table<IdleRange> charge_idle_threads(const Partition& partition, const Locations& locations,
                                     const Calls& calls,
                                     const Table<CallInterval>& serial_intervals,
                                     const Table<Wait>& waits, Ledgers& ledgers) {
    Table<IdleRange> ranges(partition);
    partition.for_each_process([&](ProcessId process) {
        const LocationId master = partition.locations_of(process).first;
        double workers = 0;
        for (const LocationId thread : partition.locations_of(process)) {
            if (thread != master && locations[thread].is_worker) {
                charge_worker(calls[master], calls[thread], ledgers[thread]);
                ++workers;
            }
        }
        if (workers > 0) {
            ranges[master] = charge_master(calls, master, serial_intervals[master], waits[master],
                                           workers, ledgers[master]);
        }
    });
    return ranges;
}

}  // namespace waitscope::analysis
