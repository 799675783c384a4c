#include "analysis/causes/debts.h"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>

namespace waitscope::analysis {
namespace {

struct Claim {
    Ticks duration;
    Ticks cause_tail;
    Point cause;
    LocationId waiter;
    uint32_t wait;
    CallPathId wait_path;
    uint32_t detail;
    MetricId metric;
    Wait::Since since;
};

void add_pair_point(const Partition& partition, Timeline& timeline, Wait::Since since, Point point,
                    LocationId other, Ticks tail) {
    if (since == Wait::Since::Pair) {
        timeline.sync_points.push_back({point, {Partners::Kind::Process, raw(partition.process_of(other))}, tail});
    } else if (since == Wait::Since::ThreadPair) {
        timeline.sync_points.push_back({point, {Partners::Kind::Thread, raw(other)}, tail});
    }
}

void sort_points(std::vector<SyncPoint>& points) {
    std::stable_sort(points.begin(), points.end(), [](const SyncPoint& a, const SyncPoint& b) {
        if (a.point.order != b.point.order) {
            return a.point.order < b.point.order;
        }
        return std::tuple(a.tail, a.partners.kind(), a.partners.id()) < std::tuple(b.tail, b.partners.kind(), b.partners.id());
    });
}

}  // namespace

Debts::Debts(Partition& partition, const Subsets& subsets, size_t call_paths)
    : partition_(partition), call_paths_(call_paths), accounts_(partition.locations().size()) {
    collect();
    for_each_location([&](Timeline& timeline, Scratch& scratch) { find_intervals(timeline, subsets, scratch); });
    if (partition.exchange().size() > 1) {
        send_foreign_times();
    }
    for_each_location([&](Timeline& timeline, Scratch& scratch) { measure(timeline, scratch); });
}

void Debts::for_each_location(const std::function<void(Timeline&, Scratch&)>& work) const {
    tbb::enumerable_thread_specific<Scratch> scratches(call_paths_);
    partition_.for_each_timeline([&](Timeline& timeline) { work(timeline, scratches.local()); });
}

void Debts::collect() {
    Mail<Claim> claims(partition_);
    partition_.for_each_timeline([&](Timeline& timeline) {
        Mail<Claim>::Outbox outbox(claims);
        outbox.reserve(timeline.waits.size());
        account(timeline.location).debt_of_wait.resize(timeline.waits.size());
        uint32_t index = 0;
        for (const Wait& wait : timeline.waits) {
            outbox.post(wait.cause.location, {wait.duration, wait.cause_tail, wait.cause.point, timeline.location, index++,
                                              timeline.path_of(wait.point), wait.detail, wait.metric, wait.since});
        }
    });
    claims.deliver();
    partition_.for_each_timeline([&](Timeline& timeline) {
        std::vector<Claim> own = claims.take(timeline.location);
        const auto in_order = [](const Claim& a, const Claim& b) {
            return std::tie(a.cause.order, a.waiter, a.wait) < std::tie(b.cause.order, b.waiter, b.wait);
        };
        if (!std::is_sorted(own.begin(), own.end(), in_order)) {
            std::stable_sort(own.begin(), own.end(), in_order);
        }
        std::vector<Debt>& debts = account(timeline.location).debts;
        debts.reserve(own.size());
        for (const Claim& claim : own) {
            if (partition_.locations().contains(claim.waiter)) {
                account(claim.waiter).debt_of_wait[claim.wait] = static_cast<uint32_t>(debts.size());
            }
            debts.push_back({claim.duration, claim.cause, claim.waiter, claim.wait, claim.wait_path, claim.metric,
                             claim.since, claim.detail, claim.cause_tail});
        }
    });
}

void Debts::find_intervals(Timeline& timeline, const Subsets& subsets, Scratch& scratch) {
    Account& own = account(timeline.location);
    timeline.sync_points.reserve(timeline.sync_points.size() + timeline.waits.size() + own.debts.size());
    for (const Wait& wait : timeline.waits) {
        add_pair_point(partition_, timeline, wait.since, wait.point, wait.cause.location, wait.tail);
    }
    for (const Debt& debt : own.debts) {
        add_pair_point(partition_, timeline, debt.since, debt.cause, debt.waiter, debt.cause_tail);
    }
    sort_points(timeline.sync_points);

    IntervalFinder finder(partition_, subsets, timeline);
    size_t long_intervals = 0;
    auto debt = own.debts.begin();
    const auto answer_debts_before = [&](uint32_t order) {
        for (; debt != own.debts.end() && debt->cause.order < order; ++debt) {
            debt->interval = debt->since == Wait::Since::Section
                                 ? finder.since_call(debt->cause, CallId{debt->detail})
                                 : finder.since_meeting(debt->cause, debt->waiter, debt->since, debt->detail);
            long_intervals += NetTimes::is_long(debt->interval) ? 1 : 0;
        }
    };
    own.wait_intervals.reserve(timeline.waits.size());
    for (const Wait& wait : timeline.waits) {
        answer_debts_before(wait.point.order);
        own.wait_intervals.push_back(wait.since == Wait::Since::Section
                                         ? Interval{{wait.point.call, wait.point.call}}
                                         : finder.since_meeting(wait.point, wait.cause.location, wait.since, wait.detail));
        long_intervals += NetTimes::is_long(own.wait_intervals.back()) ? 1 : 0;
    }
    answer_debts_before(UINT32_MAX);
    timeline.sync_points = std::vector<SyncPoint>();
    if (long_intervals > 2) {
        own.net_times.prepare_long_intervals(timeline, scratch.causer);
    }
}

void Debts::send_foreign_times() {
    Mail<ForeignTime> mail(partition_);
    for_each_location([&](const Timeline& timeline, Scratch& scratch) {
        const Account& own = account(timeline.location);
        Mail<ForeignTime>::Outbox outbox(mail);
        for (uint32_t index = 0; index < timeline.waits.size(); ++index) {
            const LocationId causer = timeline.waits[index].cause.location;
            if (!partition_.locations().contains(causer)) {
                own.net_times.add(timeline, own.wait_intervals[index], scratch.waiter);
                scratch.waiter.drain([&](CallPathId path, Ticks time) {
                    outbox.post(causer, {timeline.location, index, path, time});
                });
            }
        }
    });
    mail.deliver();
    partition_.for_each_timeline([&](const Timeline& timeline) {
        std::vector<ForeignTime>& times = account(timeline.location).foreign_times = mail.take(timeline.location);
        std::sort(times.begin(), times.end(), [](const ForeignTime& a, const ForeignTime& b) {
            return std::tie(a.waiter, a.wait) < std::tie(b.waiter, b.wait);
        });
    });
}

void Debts::compare(LocationId causer, const Debt& debt, Scratch& scratch) const {
    const Account& own = account(causer);
    own.net_times.add(partition_[causer], debt.interval, scratch.causer);
    if (partition_.locations().contains(debt.waiter)) {
        const Account& other = account(debt.waiter);
        other.net_times.add(partition_[debt.waiter], other.wait_intervals[debt.wait], scratch.waiter);
        scratch.waiter.drain([&](CallPathId path, Ticks time) { scratch.causer.reduce(path, time); });
        return;
    }
    auto time = std::partition_point(own.foreign_times.begin(), own.foreign_times.end(), [&](const ForeignTime& each) {
        return std::tie(each.waiter, each.wait) < std::tie(debt.waiter, debt.wait);
    });
    for (; time != own.foreign_times.end() && time->waiter == debt.waiter && time->wait == debt.wait; ++time) {
        scratch.causer.reduce(time->path, time->time);
    }
}

// The extra work is needed again later. It is kept while that takes no more than the time log does.
void Debts::measure(const Timeline& timeline, Scratch& scratch) {
    Account& own = account(timeline.location);
    std::vector<Ticks> waited_before{0};
    waited_before.reserve(timeline.waits.size() + 1);
    for (const Wait& wait : timeline.waits) {
        waited_before.push_back(std::min(waited_before.back() + wait.duration, Ticks{1} << 62));
    }
    const size_t room = std::min<size_t>(timeline.time_log.size() + 16 * own.debts.size(), 1U << 31);
    for (Debt& debt : own.debts) {
        compare(timeline.location, debt, scratch);
        const bool keeps = own.extras.size() < room;
        debt.extra_start = keeps ? static_cast<uint32_t>(own.extras.size()) : UINT32_MAX;
        Ticks extra = 0;
        scratch.causer.drain([&](CallPathId path, Ticks time) {
            extra += time;
            if (keeps) {
                append_time(own.extras, raw(path), time);
            }
        });
        debt.extra_end = static_cast<uint32_t>(own.extras.size());
        debt.waiting = static_cast<double>(waited_before[debt.interval.end_wait] - waited_before[debt.interval.first_wait]);
        debt.extra_and_waiting = static_cast<double>(extra) + debt.waiting;
    }
}

uint32_t Debts::find(LocationId causer, Point cause, LocationId waiter, uint32_t wait) const {
    const std::vector<Debt>& debts = of(causer);
    const auto found = std::partition_point(debts.begin(), debts.end(), [&](const Debt& debt) {
        return debt.key() < std::tuple(cause.order, waiter, wait);
    });
    return static_cast<uint32_t>(found - debts.begin());
}

}  // namespace waitscope::analysis
