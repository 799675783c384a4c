#pragma once

#include <vector>

#include "analysis/tables/calls.h"
#include "analysis/tables/delays.h"
#include "analysis/tables/members.h"

namespace waitscope::analysis {

// Finds when a location was last in step with another. Its questions must come in the order of
// their points.
class IntervalFinder {
public:
    // One location's rows.
    struct Input {
        const CallTable& calls;
        const Column<Wait>& waits;
        const Column<Meeting>& meetings;
        const Column<Delay>& delays;
        bool is_worker;
    };

    IntervalFinder(const Partition& partition, const Subsets& subsets, const Input& input)
        : partition_(partition), subsets_(subsets), input_(input) {}

    SyncInterval before(const Wait& wait);
    SyncInterval before(const Delay& delay);

private:
    void advance_to(LocalPoint end);
    void meet(const Meeting& meeting);
    void meet_as_pair(Wait::Since since, LocalPoint point, LocationId other, Ticks tail);
    const Meeting* last_meeting(LocationId other, Wait::Since since, uint32_t detail) const;
    bool includes(Partners group, LocationId other, bool among_threads) const;
    SyncInterval since_meeting(LocalPoint end, LocationId other, Wait::Since since,
                               uint32_t detail);
    SyncInterval since_call(LocalPoint end, CallId call);
    template <class IsInside>
    uint32_t first_wait_that(IsInside&& is_inside) const;

    const Partition& partition_;
    const Subsets& subsets_;
    const Input input_;
    // How many rows lie before the point of the latest question.
    size_t meetings_before_ = 0;
    uint32_t waits_before_ = 0;
    size_t delays_before_ = 0;
    FlatMap<Partners, Meeting> last_meetings_;
    std::vector<Partners> groups_;  // Those of more than two, the most recent last.
};

}  // namespace waitscope::analysis
