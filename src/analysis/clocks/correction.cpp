#include "analysis/clocks/correction.h"

#include <algorithm>

#include "analysis/clocks/estimate.h"
#include "analysis/clocks/observe.h"
#include "analysis/mail.h"

namespace waitscope::analysis {
namespace {

struct Violation {
    Moment early;
    Ticks needed;
};

class Violations final : public ClockObserver {
public:
    void precedes(Moment earlier, Moment later, bool /*is_prompt*/) override {
        if (later.time < earlier.time) {
            found.push_back({later, earlier.time});
        }
    }

    std::vector<Violation> found;
};

// The times that matching compares, kept as the line has left them.
class RecordTimes {
public:
    void straighten(Timeline& timeline, const TimeMap& map) {
        for_each_time(timeline,
                      [&](Ticks& time) { straight_.push_back(time = map.straightened(time)); });
    }

    void add_jumps(Timeline& timeline, TimeMap& map,
                   const std::vector<Violation>& violations) const {
        std::vector<Ticks> sorted = straight_;
        std::sort(sorted.begin(), sorted.end());
        std::vector<TimeMap::Jump> jumps;
        for (const Violation& violation : violations) {
            const Ticks straight = *std::partition_point(
                sorted.begin(), sorted.end() - 1,
                [&](Ticks time) { return map.with_jumps(time) < violation.early.time; });
            jumps.push_back({straight, violation.needed - straight});
        }
        map.add_jumps(std::move(jumps));
        size_t next = 0;
        for_each_time(timeline, [&](Ticks& time) { time = map.with_jumps(straight_[next++]); });
    }

private:
    template <class Visit>
    static void for_each_time(Timeline& timeline, Visit&& visit) {
        for (Send& send : timeline.sends) {
            visit(send.time);
        }
        for (Receive& receive : timeline.receives) {
            visit(receive.time);
        }
        for (Collective& collective : timeline.collectives) {
            visit(collective.begin);
            visit(collective.end);
        }
    }

    std::vector<Ticks> straight_;
};

// Each round moves every receive that is too early up to its send, which may make later sends late
// in turn. Waits absorb that within a few rounds, unless messages are paired in an impossible way.
bool remove_violations(Partition& partition, TimeMaps& maps,
                       const std::vector<RecordTimes>& times) {
    constexpr int most_rounds = 48;
    for (int round = 0; round < most_rounds; ++round) {
        Mail<Violation> mail(partition);
        uint64_t count = 0;
        for (const Violations& observer : observe_with<Violations>(partition)) {
            Mail<Violation>::Outbox outbox(mail);
            for (const Violation& violation : observer.found) {
                outbox.post(violation.early.location, violation);
            }
            count += observer.found.size();
        }
        if (partition.exchange().sum(count) == 0) {
            return true;
        }
        mail.deliver();
        parallel_for(maps.size(), [&](size_t index) {
            Timeline& timeline = partition.timelines()[index];
            if (const std::vector<Violation> own = mail.take(timeline.location); !own.empty()) {
                times[index].add_jumps(timeline, maps[index], own);
            }
        });
    }
    return false;
}

}  // namespace

uint64_t count_violations(const Partition& partition) {
    uint64_t violations = 0;
    for (const Timeline& timeline : partition.timelines()) {
        violations += timeline.problems.count(ProblemKind::ClockViolation);
    }
    return partition.exchange().sum(violations);
}

bool needs_correction(const Partition& partition, uint64_t violations) {
    const Definitions& definitions = partition.definitions();
    const bool has_several_hosts = std::any_of(
        definitions.processes.begin(), definitions.processes.end(),
        [&](const auto& process) { return process.host != definitions.processes.front().host; });
    const bool has_offsets =
        std::any_of(partition.timelines().begin(), partition.timelines().end(),
                    [](const Timeline& timeline) { return timeline.has_clock_offsets; });
    const bool was_measured = partition.exchange().sum(has_offsets ? 1 : 0) > 0 &&
                              !definitions.properties.contains(trace::property::wall_clock_offsets);
    return !partition.is_summary() && (violations > 0 || (has_several_hosts && !was_measured));
}

TimeMaps correct_clocks(Partition& partition, ClockFacts& facts) {
    const ClockEstimate estimate = estimate_clocks(partition);
    TimeMaps maps(partition.locations().size());
    std::vector<RecordTimes> times(maps.size());
    parallel_for(maps.size(), [&](size_t index) {
        Timeline& timeline = partition.timelines()[index];
        maps[index] = TimeMap(estimate.corrections[partition.process_of(timeline.location)]);
        times[index].straighten(timeline, maps[index]);
    });
    const bool converged = remove_violations(partition, maps, times);

    std::vector<Ticks> shifts{0};
    for (size_t index = 0; index < maps.size(); ++index) {
        const Timeline& timeline = partition.timelines()[index];
        if (!converged) {
            maps[index].drop_jumps();
        }
        shifts[0] =
            std::max(shifts[0], maps[index].largest_shift(timeline.first_time, timeline.last_time));
    }
    shifts = partition.exchange().join(shifts);
    const Definitions& definitions = partition.definitions();
    facts.was_estimated = true;
    facts.largest_shift =
        definitions.seconds(static_cast<double>(*std::max_element(shifts.begin(), shifts.end())));
    if (estimate.uncertainty) {
        facts.uncertainty = definitions.seconds(*estimate.uncertainty);
    }
    return maps;
}

}  // namespace waitscope::analysis
