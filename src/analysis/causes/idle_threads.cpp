#include <algorithm>
#include <map>

#include "analysis/causes/delay_costs.h"

namespace waitscope::analysis {
namespace {

using RegionTimes = std::map<CallPathId, Ticks>;

LocalPathId outermost_region(const Timeline& timeline, LocalPathId path) {
    while (timeline.paths[path].parent != none<LocalPathId> &&
           timeline.paths[timeline.paths[path].parent].is_threaded) {
        path = timeline.paths[path].parent;
    }
    return path;
}

// A thread's time in each outermost parallel region. Tasks count for the regions as a whole.
RegionTimes time_in_regions(const Timeline& timeline, Ticks& in_tasks) {
    RegionTimes times;
    for (const LocalPathId path : timeline.paths.ids()) {
        if (timeline.paths[path].is_threaded && timeline.paths[path].time > 0) {
            const LocalPathId region = outermost_region(timeline, path);
            const bool is_task =
                timeline.paths[region].region.origin == RegionKey::Origin::Artificial;
            (is_task ? in_tasks : times[timeline.global_paths[region]]) +=
                timeline.paths[path].time;
        }
    }
    return times;
}

// Where tasks ran is not kept, so a difference in task time is evened out over the regions in turn.
void charge_worker(const Timeline& master, Timeline& worker) {
    for (const LocalPathId path : master.paths.ids()) {
        if (!master.paths[path].is_threaded) {
            worker.ledger.charge_once("omp_idle_threads"_metric, master.global_paths[path],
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
        worker.ledger.charge_once("omp_limited_parallelism"_metric, region,
                                  static_cast<double>(missing - explained));
    }
}

std::vector<IdleRange> charge_master(Timeline& master, double workers, PathSums<Ticks>& sums) {
    std::vector<IdleRange> ranges;
    uint32_t next_wait = 0;
    for (const Stretch& stretch : master.serial_stretches) {
        sums.add_log(master.times_in(stretch), master.global_paths.data());
        while (next_wait < master.waits.size() && stretch.from != none<CallId> &&
               master.waits[next_wait].point.call < stretch.from) {
            ++next_wait;
        }
        const uint32_t first_wait = next_wait;
        for (; next_wait < master.waits.size() && master.waits[next_wait].point.call < stretch.to;
             ++next_wait) {
            sums.reduce(master.waits[next_wait].path, master.waits[next_wait].duration);
        }
        if (first_wait < next_wait) {
            ranges.push_back({first_wait, next_wait, workers});
        }
        sums.drain([&](CallPathId path, Ticks time) {
            master.ledger.charge("delay_ompidle"_metric, path, workers * static_cast<double>(time));
        });
    }
    return ranges;
}

}  // namespace

std::vector<std::vector<IdleRange>> charge_idle_threads(Partition& partition, const Debts& debts) {
    std::vector<std::vector<IdleRange>> ranges(partition.locations().size());
    debts.for_each_location([&](Timeline& timeline, Debts::Scratch& scratch) {
        const IdRange<LocationId> threads =
            partition.locations_of(partition.process_of(timeline.location));
        if (timeline.location != threads.first) {
            if (timeline.is_worker) {
                charge_worker(partition[threads.first], timeline);
            }
            return;
        }
        double workers = 0;
        for (const LocationId thread : threads) {
            workers += thread != threads.first && partition[thread].is_worker ? 1 : 0;
        }
        if (workers > 0) {
            ranges[partition.locations().offset(timeline.location)] =
                charge_master(timeline, workers, scratch.causer);
        }
    });
    return ranges;
}

}  // namespace waitscope::analysis
