#pragma once

#include <tuple>

#include "analysis/tables/time_log.h"
#include "analysis/tables/waits.h"

namespace waitscope::analysis {

// Names a wait by its index among its location's.
struct WaitName {
    LocationId location{};
    uint32_t index = 0;

    bool operator==(const WaitName&) const = default;
};

// A wait, as the location that caused it sees it.
struct Delay {
    Ticks duration;
    Ticks cause_tail;
    LocalPoint cause;
    WaitName wait;
    CallPathId wait_path;
    uint32_t detail;
    MetricId metric;
    Wait::Since since;

    // It is no loss itself, and only passes on the blame for later waits.
    static bool is_free(MetricId wait) {
        return wait == "device_unfed"_metric || wait == "service_idle"_metric;
    }
    bool is_free() const { return is_free(metric); }
    auto key() const { return std::tuple(cause.order, wait.location, wait.index); }
};

// What a location did between being in step with another and a later point.
struct SyncInterval {
    CallInterval calls{none<CallId>, none<CallId>};
    uint32_t first_wait = 0;  // The location's waits in between.
    uint32_t end_wait = 0;
    Ticks before_start = 0;  // How much of the first call passed before they were in step.
};

// What fills a delay: work that the causer did more than the waiter, and the causer's own waiting.
// The wait is shared among the two.
struct DelayContent {
    double extra_and_waiting;
    double waiting;
    double rate;            // The share of the wait for each tick of those.
    size_t extra_work_end;  // Where its entries in the log of extra work end, or `not_logged`.

    static constexpr size_t not_logged = SIZE_MAX;
};

// A waiter's time in one call path, for a causer in another partition.
struct WaiterTime {
    uint32_t cause_order;
    WaitName wait;
    CallPathId path;
    Ticks time;

    auto key() const { return std::tuple(cause_order, wait.location, wait.index); }
};

// Sums by call path over blocks of a location's rows. A block sums up several of the level below.
struct BlockLevel {
    explicit BlockLevel(store::Store& store) : times(store), starts(store) { starts.push_back(0); }

    TimeLog times;          // By global call path.
    Column<size_t> starts;  // Of each block in `times`.
};

// Many long intervals may overlap, as when a master hears from each of its workers for the first
// time. Only locations that have such intervals have these sums.
struct BlockSums {
    std::vector<BlockLevel> of_calls;
    std::vector<BlockLevel> of_waits;
};

struct Delays {
    explicit Delays(const Partition& partition)
        : rows(partition),
          intervals(partition),
          contents(partition),
          extra_work(partition),
          waiter_times(partition),
          of_waits(partition),
          wait_intervals(partition),
          block_sums(partition) {}

    // These are the causers'. The first three have a row for each delay, in order of its key.
    Table<Delay> rows;
    Table<SyncInterval> intervals;
    Table<DelayContent> contents;
    ByLocation<TimeLog> extra_work;  // By global call path.
    Table<WaiterTime> waiter_times;  // In order of their keys.

    // These two have a row for each wait.
    Table<uint32_t> of_waits;  // The index of its delay, if its causer is in the same partition.
    Table<SyncInterval> wait_intervals;

    ByLocation<BlockSums> block_sums;

    // The index of a wait's delay among those of its causer.
    uint32_t find(const SyncPoint& cause, WaitName wait) const {
        const Column<Delay>& own = rows[cause.location];
        const auto key = std::tuple(cause.point.order, wait.location, wait.index);
        return static_cast<uint32_t>(
            std::partition_point(own.begin(), own.end(), [&](const Delay& delay) {
                return delay.key() < key;
            }).index());
    }
};

}  // namespace waitscope::analysis
