#include "analysis/causes/delays.h"

#include <algorithm>

#include "analysis/causes/delay_kind.h"
#include "analysis/causes/extra_work.h"
#include "analysis/causes/intervals.h"
#include "analysis/mail.h"

namespace waitscope::analysis {
namespace {

Table<Delay> send_to_causers(const Partition& partition, const Table<Wait>& waits) {
    return mail_from_locations<Delay>(partition, [&](LocationId waiter, auto& outbox) {
        uint32_t index = 0;
        for (const Wait& wait : waits[waiter]) {
            outbox.post(wait.cause.location, {wait.duration,
                                              wait.cause_tail,
                                              wait.cause.point,
                                              {waiter, index++},
                                              wait.path,
                                              wait.detail,
                                              wait.metric,
                                              wait.since});
        }
    });
}

// Finds the intervals of a location's own waits, and of those that it caused. Returns how many are
// long.
size_t find_intervals(const Column<Wait>& waits, const Column<Delay>& delays, IntervalFinder finder,
                      Column<SyncInterval>& of_waits, Column<SyncInterval>& of_delays) {
    size_t long_intervals = 0;
    const auto keep = [&](const SyncInterval& interval, Column<SyncInterval>& intervals) {
        intervals.push_back(interval);
        long_intervals += is_long(interval) ? 1 : 0;
    };
    RowRef<Delay> delay = delays.begin();
    for (const Wait& wait : waits) {
        for (; delay != delays.end() && delay->cause.order < wait.point.order; ++delay) {
            keep(finder.before(*delay), of_delays);
        }
        keep(finder.before(wait), of_waits);
    }
    for (; delay != delays.end(); ++delay) {
        keep(finder.before(*delay), of_delays);
    }
    return long_intervals;
}

Table<WaiterTime> send_waiter_times(const DelayTables& tables) {
    Mail<WaiterTime> mail(tables.partition);
    for_each_causer(tables, [&](LocationId waiter, ExtraWork& reader) {
        Outbox<WaiterTime> outbox(mail);
        for (uint32_t index = 0; index < tables.waits[waiter].size(); ++index) {
            const SyncPoint cause = tables.waits[waiter][index].cause;
            if (!tables.partition.locations().contains(cause.location)) {
                reader.net_times(waiter, tables.delays.wait_intervals[waiter][index])
                    .drain([&](CallPathId path, Ticks time) {
                        outbox.post(cause.location,
                                    {cause.point.order, {waiter, index}, path, time});
                    });
            }
        }
        outbox.flush();
    });
    Table<WaiterTime> times = mail.deliver();
    tables.partition.for_each_location([&](LocationId causer) {
        store::sort(times[causer],
                    [](const WaiterTime& a, const WaiterTime& b) { return a.key() < b.key(); });
    });
    return times;
}

// Row k has the sum of the waits before wait k.
Column<Ticks> running_sums(const Column<Wait>& waits) {
    Column<Ticks> sums(waits.store());
    Ticks sum = 0;
    sums.push_back(sum);
    for (const Wait& wait : waits) {
        sum = std::min(sum + wait.duration, Ticks{1} << 62);
        sums.push_back(sum);
    }
    return sums;
}

// Two ranks' work explains at most its own length.
double rate_of(const Delay& delay, double extra_and_waiting) {
    if (extra_and_waiting == 0 || delay.is_free()) {
        return 0;
    }
    const double rate = static_cast<double>(delay.duration) / extra_and_waiting;
    return is_point_to_point(delay_kind_of(delay.metric)) ? std::min(rate, 1.0) : rate;
}

// The extra work is needed again later. It is logged while that takes little more room than the
// time log does.
void measure(const DelayTables& tables, LocationId causer, ExtraWork& reader,
             Column<DelayContent>& contents, TimeLog& log) {
    const Column<Delay>& delays = tables.delays.rows[causer];
    const Column<Ticks> waited_before = running_sums(tables.waits[causer]);
    const size_t room = tables.calls[causer].time_log.size() + 16 * delays.size();
    for (size_t index = 0; index < delays.size(); ++index) {
        const bool is_logged = log.size() < room;
        Ticks extra = 0;
        reader.compare(causer, index).drain([&](CallPathId path, Ticks time) {
            extra += time;
            if (is_logged) {
                log.append(raw(path), time);
            }
        });
        const SyncInterval& interval = tables.delays.intervals[causer][index];
        const auto waiting = static_cast<double>(waited_before[interval.end_wait] -
                                                 waited_before[interval.first_wait]);
        const double both = static_cast<double>(extra) + waiting;
        contents.push_back({both, waiting, rate_of(delays[index], both),
                            is_logged ? log.size() : DelayContent::not_logged});
    }
}

void link_waits(const Partition& partition, const Column<Delay>& delays,
                Table<uint32_t>& of_waits) {
    for (uint32_t index = 0; index < delays.size(); ++index) {
        if (const WaitName wait = delays[index].wait;
            partition.locations().contains(wait.location)) {
            of_waits[wait.location][wait.index] = index;
        }
    }
}

}  // namespace

Delays find_delays(const Partition& partition, const Locations& locations, const Calls& calls,
                   const WaitTables& waits, const Subsets& subsets) {
    Delays delays(partition);
    const DelayTables tables{partition, calls, waits.waits, delays};
    delays.rows = send_to_causers(partition, waits.waits);
    partition.for_each_location([&](LocationId location) {
        const Column<Wait>& own = waits.waits[location];
        Column<Delay>& caused = delays.rows[location];
        store::sort(caused, [](const Delay& a, const Delay& b) { return a.key() < b.key(); });
        delays.of_waits[location].grow_to(own.size());
        IntervalFinder finder(partition, subsets,
                              {calls[location], own, waits.meetings[location], caused,
                               locations[location].is_worker});
        if (find_intervals(own, caused, std::move(finder), delays.wait_intervals[location],
                           delays.intervals[location]) > 2) {
            PathSums<Ticks> scratch(calls.tree.size());
            delays.block_sums[location] = sum_blocks(calls[location], own, scratch);
        }
    });
    if (partition.exchange().size() > 1) {
        delays.waiter_times = send_waiter_times(tables);
    }
    for_each_causer(tables, [&](LocationId causer, ExtraWork& reader) {
        link_waits(partition, delays.rows[causer], delays.of_waits);
        measure(tables, causer, reader, delays.contents[causer], delays.extra_work[causer]);
    });
    return delays;
}

}  // namespace waitscope::analysis
