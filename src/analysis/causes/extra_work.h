#pragma once

#include <functional>

#include "analysis/causes/net_times.h"

namespace waitscope::analysis {

// The tables from which delays are read.
struct DelayTables {
    const Partition& partition;
    const Calls& calls;
    const Table<Wait>& waits;
    const Delays& delays;
};

// Tells what a causer did more than its waiter, by call path. Each thread needs one of its own.
class ExtraWork {
public:
    explicit ExtraWork(const DelayTables& tables)
        : tables_(tables), causer_(tables.calls.tree.size()), waiter_(tables.calls.tree.size()) {}

    // Calls visit(path, ticks) for one of the causer's delays.
    template <class Visit>
    [[gnu::always_inline]] void for_each(LocationId causer, size_t delay, Visit&& visit) {
        const Column<DelayContent>& contents = tables_.delays.contents[causer];
        const size_t end = contents[delay].extra_work_end;
        if (end == DelayContent::not_logged) [[unlikely]] {
            compare(causer, delay).drain(visit);
            return;
        }
        tables_.delays.extra_work[causer].for_each(
            delay == 0 ? 0 : contents[delay - 1].extra_work_end, end,
            [&](uint32_t path, Ticks time) { visit(CallPathId{path}, time); });
    }

    // The sums that these two return must be drained before the next call.
    PathSums<Ticks>& compare(LocationId causer, size_t delay);
    PathSums<Ticks>& net_times(LocationId location, const SyncInterval& interval);

private:
    void add(LocationId location, const SyncInterval& interval, PathSums<Ticks>& sums) const;

    const DelayTables tables_;
    PathSums<Ticks> causer_;
    PathSums<Ticks> waiter_;
};

// In parallel, for each of the partition's locations.
void for_each_causer(const DelayTables& tables,
                     const std::function<void(LocationId, ExtraWork&)>& work);

}  // namespace waitscope::analysis
