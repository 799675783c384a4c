#pragma once

#include <functional>
#include <vector>

#include "analysis/causes/delay_kind.h"
#include "analysis/causes/intervals.h"

namespace waitscope::analysis {

// A wait, as the location that caused it sees it.
struct Debt {
    Ticks duration;
    Point cause;
    LocationId waiter;
    uint32_t wait;  // Its index among the waiter's.
    CallPathId wait_path;
    MetricId metric;

    Interval interval{};
    // The causer's extra work and its own waiting in the interval. The wait is shared among them.
    double extra_and_waiting = 0;
    double waiting = 0;
    // Where the extra work is kept, if it is.
    uint32_t extra_start = UINT32_MAX;
    uint32_t extra_end = 0;

    // It is no loss itself, and only passes on the blame for later waits.
    bool is_free() const { return metric == "device_unfed"_metric; }

    // The share of the wait for each tick of those. Two ranks' work explains at most its own
    // length.
    double rate() const {
        if (extra_and_waiting == 0 || is_free()) {
            return 0;
        }
        const double rate = static_cast<double>(duration) / extra_and_waiting;
        return is_point_to_point(delay_kind_of(metric)) ? std::min(rate, 1.0) : rate;
    }

    auto key() const { return std::tuple(cause.order, waiter, wait); }
};

// Works out, for each wait, what its causer did more than its waiter since the two were in step.
class Debts {
public:
    // A thread's room for the sums of one debt.
    struct Scratch {
        explicit Scratch(size_t paths) : causer(paths), waiter(paths) {}

        PathSums<Ticks> causer;
        PathSums<Ticks> waiter;
        TimeLog extras;
    };

    // The timelines' waits must be in order.
    Debts(Partition& partition, const Subsets& subsets, size_t call_paths);

    // In order of their causes.
    const std::vector<Debt>& of(LocationId causer) const { return account(causer).debts; }
    // Where a wait is among its causer's debts, if that is in this partition.
    uint32_t debt_of(LocationId waiter, size_t wait) const {
        return account(waiter).debt_of_wait[wait];
    }
    // The same for a wait from elsewhere.
    uint32_t find(LocationId causer, Point cause, LocationId waiter, uint32_t wait) const;

    // Calls visit(path, ticks) for the causer's extra work.
    template <class Visit>
    void for_each_extra(LocationId causer, const Debt& debt, Scratch& scratch,
                        Visit&& visit) const {
        if (debt.extra_start <= debt.extra_end) {
            const uint32_t* kept = account(causer).extras.data();
            for_each_time({kept + debt.extra_start, kept + debt.extra_end},
                          [&](uint32_t path, Ticks time) { visit(CallPathId{path}, time); });
        } else {
            compare(causer, debt, scratch);
            scratch.causer.drain(visit);
        }
    }

    // Whether some extra work has to be worked out again, from the calls, waits and time logs.
    bool needs_sources() const;
    // Frees the time logs and intervals, if they are not needed.
    void release_sources();

    // In parallel, for each of the partition's locations.
    void for_each_location(const std::function<void(Timeline&, Scratch&)>& work) const;

private:
    // A wait on its way to its causer.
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

    // A waiter's time in one call path, sent to a causer in another partition.
    struct ForeignTime {
        LocationId waiter;
        uint32_t wait;
        CallPathId path;
        Ticks time;
    };

    struct Account {
        std::vector<Debt> debts;
        TimeLog extras;
        std::vector<ForeignTime> foreign_times;
        std::vector<Interval> wait_intervals;
        std::vector<uint32_t> debt_of_wait;
        NetTimes net_times;
    };

    Account& account(LocationId location) {
        return accounts_[partition_.locations().offset(location)];
    }
    const Account& account(LocationId location) const {
        return accounts_[partition_.locations().offset(location)];
    }

    void post_claims(const Timeline& timeline, Mail<Claim>& claims);
    void open_account(Timeline& timeline, std::vector<Claim> claims, const Subsets& subsets,
                      Scratch& scratch);
    void send_foreign_times();
    void measure(const Timeline& timeline, Scratch& scratch);
    // Leaves the extra work in `scratch.causer`.
    void compare(LocationId causer, const Debt& debt, Scratch& scratch) const;

    Partition& partition_;
    const size_t call_paths_;
    std::vector<Account> accounts_;
};

}  // namespace waitscope::analysis
