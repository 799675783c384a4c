#include "analysis/causes/debts.h"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>

#include "base/sort_runs.h"

namespace waitscope::analysis {
namespace {

void add_pair_point(const Partition& partition, Timeline& timeline, Wait::Since since, Point point,
                    LocationId other, Ticks tail) {
    if (since == Wait::Since::Pair) {
        timeline.sync_points.push_back(
            {point, {Partners::Kind::Process, raw(partition.process_of(other))}, tail});
    } else if (since == Wait::Since::ThreadPair) {
        timeline.sync_points.push_back({point, {Partners::Kind::Thread, raw(other)}, tail});
    }
}

// Where there are many small locations, a debt would wait for memory several times over.
template <class List>
void prefetch(const List& list) {
    constexpr size_t small_list = size_t{32} * 1024;
    constexpr size_t cache_line = 64;
    const auto bytes = std::as_bytes(std::span(list));
    for (size_t offset = 0; offset < bytes.size() && bytes.size() <= small_list;
         offset += cache_line) {
        __builtin_prefetch(&bytes[offset]);
    }
}

void sort_points(std::vector<SyncPoint>& points) {
    sort_runs(points, [](const SyncPoint& a, const SyncPoint& b) {
        if (a.point.order != b.point.order) {
            return a.point.order < b.point.order;
        }
        return std::tuple(a.tail, a.partners.kind(), a.partners.id()) <
               std::tuple(b.tail, b.partners.kind(), b.partners.id());
    });
}

}  // namespace

Debts::Debts(Partition& partition, const Subsets& subsets, size_t call_paths)
    : partition_(partition), call_paths_(call_paths), accounts_(partition.locations().size()) {
    Mail<Claim> claims(partition);
    partition.for_each_timeline([&](const Timeline& timeline) { post_claims(timeline, claims); });
    claims.deliver();
    for_each_location([&](Timeline& timeline, Scratch& scratch) {
        open_account(timeline, claims.take(timeline.location), subsets, scratch);
    });
    if (partition.exchange().size() > 1) {
        send_foreign_times();
    }
    for_each_location([&](Timeline& timeline, Scratch& scratch) { measure(timeline, scratch); });
}

void Debts::for_each_location(const std::function<void(Timeline&, Scratch&)>& work) const {
    tbb::enumerable_thread_specific<Scratch> scratches(call_paths_);
    partition_.for_each_timeline([&](Timeline& timeline) { work(timeline, scratches.local()); });
}

void Debts::post_claims(const Timeline& timeline, Mail<Claim>& claims) {
    Mail<Claim>::Outbox outbox(claims);
    outbox.reserve(timeline.waits.size());
    account(timeline.location).debt_of_wait.resize(timeline.waits.size());
    uint32_t index = 0;
    for (const Wait& wait : timeline.waits) {
        outbox.post(wait.cause.location,
                    {wait.duration, wait.cause_tail, wait.cause.point, timeline.location, index++,
                     wait.path, wait.detail, wait.metric, wait.since});
    }
}

// Finds the intervals of the location's own waits, and of those that it caused.
void Debts::open_account(Timeline& timeline, std::vector<Claim> claims, const Subsets& subsets,
                         Scratch& scratch) {
    sort_runs(claims, [](const Claim& a, const Claim& b) {
        return std::tie(a.cause.order, a.waiter, a.wait) <
               std::tie(b.cause.order, b.waiter, b.wait);
    });
    timeline.sync_points.reserve(timeline.sync_points.size() + timeline.waits.size() +
                                 claims.size());
    for (const Wait& wait : timeline.waits) {
        add_pair_point(partition_, timeline, wait.since, wait.point, wait.cause.location,
                       wait.tail);
    }
    for (const Claim& claim : claims) {
        add_pair_point(partition_, timeline, claim.since, claim.cause, claim.waiter,
                       claim.cause_tail);
    }
    sort_points(timeline.sync_points);

    Account& own = account(timeline.location);
    own.debts.reserve(claims.size());
    own.wait_intervals.reserve(timeline.waits.size());
    IntervalFinder finder(partition_, subsets, timeline);
    const auto add_debts_before = [&](uint32_t order) {
        while (own.debts.size() < claims.size() && claims[own.debts.size()].cause.order < order) {
            const Claim& claim = claims[own.debts.size()];
            if (partition_.locations().contains(claim.waiter)) {
                account(claim.waiter).debt_of_wait[claim.wait] =
                    static_cast<uint32_t>(own.debts.size());
            }
            own.debts.push_back(
                {claim.duration, claim.cause, claim.waiter, claim.wait, claim.wait_path,
                 claim.metric,
                 finder.before_cause(claim.cause, claim.waiter, claim.since, claim.detail)});
        }
    };
    for (const Wait& wait : timeline.waits) {
        add_debts_before(wait.point.order);
        own.wait_intervals.push_back(finder.before_wait(wait));
    }
    add_debts_before(UINT32_MAX);
    if (finder.long_intervals() > 2) {
        own.net_times.prepare_long_intervals(timeline, scratch.causer);
    }
    timeline.sync_points = std::vector<SyncPoint>();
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
        std::vector<ForeignTime>& times = account(timeline.location).foreign_times =
            mail.take(timeline.location);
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
        other.net_times.add(partition_[debt.waiter], other.wait_intervals[debt.wait],
                            scratch.waiter);
        scratch.causer.reduce_by(scratch.waiter);
        return;
    }
    auto time = std::partition_point(
        own.foreign_times.begin(), own.foreign_times.end(), [&](const ForeignTime& each) {
            return std::tie(each.waiter, each.wait) < std::tie(debt.waiter, debt.wait);
        });
    for (;
         time != own.foreign_times.end() && time->waiter == debt.waiter && time->wait == debt.wait;
         ++time) {
        scratch.causer.reduce(time->path, time->time);
    }
}

// The extra work is needed again later. It is kept while that takes no more than the time log does.
void Debts::measure(const Timeline& timeline, Scratch& scratch) {
    Account& own = account(timeline.location);
    if (const auto next = id_at<LocationId>(raw(timeline.location) + 1);
        partition_.locations().contains(next)) {
        prefetch(partition_[next].calls);
        prefetch(partition_[next].time_log);
        prefetch(partition_[next].waits);
        prefetch(account(next).wait_intervals);
    }
    std::vector<Ticks> waited_before{0};
    waited_before.reserve(timeline.waits.size() + 1);
    for (const Wait& wait : timeline.waits) {
        waited_before.push_back(std::min(waited_before.back() + wait.duration, Ticks{1} << 62));
    }
    const size_t room =
        std::min<size_t>(timeline.time_log.size() + 16 * own.debts.size(), 1U << 31);
    for (Debt& debt : own.debts) {
        compare(timeline.location, debt, scratch);
        const bool keeps = scratch.extras.size() < room;
        debt.extra_start = keeps ? static_cast<uint32_t>(scratch.extras.size()) : UINT32_MAX;
        Ticks extra = 0;
        scratch.causer.drain([&](CallPathId path, Ticks time) {
            extra += time;
            if (keeps) {
                append_time(scratch.extras, raw(path), time);
            }
        });
        debt.extra_end = static_cast<uint32_t>(scratch.extras.size());
        debt.waiting = static_cast<double>(waited_before[debt.interval.end_wait] -
                                           waited_before[debt.interval.first_wait]);
        debt.extra_and_waiting = static_cast<double>(extra) + debt.waiting;
    }
    own.extras = scratch.extras;
    scratch.extras.clear();
}

bool Debts::needs_sources() const {
    return std::any_of(accounts_.begin(), accounts_.end(), [](const Account& each) {
        return !each.debts.empty() && each.debts.back().extra_start == UINT32_MAX;
    });
}

void Debts::release_sources() {
    if (needs_sources()) {
        return;
    }
    partition_.for_each_timeline([&](Timeline& timeline) {
        timeline.time_log = TimeLog();
        account(timeline.location).wait_intervals = std::vector<Interval>();
    });
}

uint32_t Debts::find(LocationId causer, Point cause, LocationId waiter, uint32_t wait) const {
    const std::vector<Debt>& debts = of(causer);
    const auto found = std::partition_point(debts.begin(), debts.end(), [&](const Debt& debt) {
        return debt.key() < std::tuple(cause.order, waiter, wait);
    });
    return static_cast<uint32_t>(found - debts.begin());
}

}  // namespace waitscope::analysis
