#pragma once

#include <vector>

#include "analysis/causes/path_sums.h"
#include "analysis/match/collectives.h"

namespace waitscope::analysis {

// What a location did between being in step with another and a later point.
struct Interval {
    Stretch stretch{none<CallId>, none<CallId>};
    uint32_t first_wait = 0;  // The location's waits in between.
    uint32_t end_wait = 0;
    Ticks before_start = 0;  // How much of the first call passed before they were in step.
};

// Finds where intervals start. Its questions must come in the order of their points.
class IntervalFinder {
public:
    // The timeline's waits and points must be in order.
    IntervalFinder(const Partition& partition, const Subsets& subsets, const Timeline& timeline);

    Interval before_wait(const Wait& wait);
    Interval before_cause(Point cause, LocationId waiter, Wait::Since since, uint32_t detail);
    size_t long_intervals() const { return long_intervals_; }

private:
    Interval since_meeting(Point end, LocationId other, Wait::Since since, uint32_t detail);
    Interval since_call(Point end, CallId call);
    Interval counted(const Interval& interval);
    void advance_to(Point end);
    int64_t last_meeting(LocationId other, Wait::Since since, uint32_t detail) const;
    int64_t last_with(Partners partners) const;
    bool includes(Partners group, LocationId other, bool among_threads) const;

    const Partition& partition_;
    const Subsets& subsets_;
    const Timeline& timeline_;
    size_t long_intervals_ = 0;
    size_t next_point_ = 0;
    uint32_t waits_before_end_ = 0;
    std::vector<uint32_t> waits_up_to_point_;
    FlatMap<Partners, uint32_t> last_point_;
    std::vector<Partners> groups_;  // Those of more than two, the most recent last.
};

// Sums up a location's time in intervals. Many long ones may overlap, as when a master hears from
// each of its workers for the first time, so for those it keeps sums over blocks of calls.
class NetTimes {
public:
    // Before any long interval is asked for.
    void prepare_long_intervals(const Timeline& timeline, PathSums<Ticks>& scratch);

    // Adds the time of each call path, less its waits, to empty `sums`.
    void add(const Timeline& timeline, const Interval& interval, PathSums<Ticks>& sums) const;

private:
    struct Level {
        TimeLog times;  // By global call path.
        std::vector<size_t> starts{0};
    };

    template <class AddRange>
    static std::vector<Level> build(size_t items, PathSums<Ticks>& scratch, AddRange&& add_range);
    template <class AddRange, class Add>
    static void visit(const std::vector<Level>& levels, size_t first, size_t end,
                      AddRange&& add_range, Add&& add);

    std::vector<Level> call_levels_;
    std::vector<Level> wait_levels_;
};

}  // namespace waitscope::analysis
