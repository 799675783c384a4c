#include "analysis/clocks/correction.h"

#include <algorithm>

#include "analysis/clocks/estimate.h"
#include "analysis/mail.h"

namespace waitscope::analysis {
namespace {

struct Violation {
    Moment early;
    Ticks needed;
};

class Violations final : public ClockObserver {
public:
    explicit Violations(const Partition& partition) : found(partition.store()) {}

    void precedes(Moment earlier, Moment later, bool /*is_prompt*/) override {
        if (later.time < earlier.time) {
            found.push_back({later, earlier.time});
        }
    }

    Column<Violation> found;
};

// A copy of the rows that matching compares, whose times follow the corrections as those are found.
class CorrectedRecords {
public:
    explicit CorrectedRecords(const ClockTables& original)
        : original_(original),
          point_to_point_(original.partition),
          collectives_(original.partition),
          straight_(original.partition) {}

    ClockTables tables() const {
        return {original_.partition, original_.locations, original_.calls, point_to_point_,
                collectives_};
    }

    void straighten(LocationId location, const TimeMap& map) {
        point_to_point_.sends[location].append(original_.point_to_point.sends[location]);
        point_to_point_.receives[location].append(original_.point_to_point.receives[location]);
        collectives_[location].append(original_.collectives[location]);
        for_each_time(location, [&](Ticks& time) {
            straight_[location].push_back(time = map.straightened(time));
        });
    }

    void add_jumps(LocationId location, TimeMap& map, const Column<Violation>& violations) {
        Column<Ticks> sorted(violations.store());
        sorted.append(straight_[location]);
        store::sort(sorted);
        Column<TimeMap::Jump> jumps(violations.store());
        for (const Violation& violation : violations) {
            const Ticks straight = *std::partition_point(
                sorted.begin(), sorted.end() - 1,
                [&](Ticks time) { return map.with_jumps(time) < violation.early.time; });
            jumps.push_back({straight, violation.needed - straight});
        }
        map.add_jumps(std::move(jumps));
        size_t next = 0;
        for_each_time(location,
                      [&](Ticks& time) { time = map.with_jumps(straight_[location][next++]); });
    }

private:
    template <class Visit>
    void for_each_time(LocationId location, Visit&& visit) {
        for (Send& send : point_to_point_.sends[location]) {
            visit(send.time);
        }
        for (Receive& receive : point_to_point_.receives[location]) {
            visit(receive.time);
        }
        for (Collective& collective : collectives_[location]) {
            visit(collective.begin);
            visit(collective.end);
        }
    }

    const ClockTables& original_;
    PointToPoint point_to_point_;
    Table<Collective> collectives_;
    Table<Ticks> straight_;  // Those times as the line has left them.
};

// Each round moves every receive that is too early up to its send, which may make later sends late
// in turn. Waits absorb that within a few rounds, unless messages are paired in an impossible way.
bool remove_violations(const Partition& partition, CorrectedRecords& records, TimeMaps& maps) {
    constexpr int most_rounds = 48;
    for (int round = 0; round < most_rounds; ++round) {
        const std::vector<Violations> observers =
            observe_with<Violations>(records.tables(), partition);
        uint64_t count = 0;
        for (const Violations& observer : observers) {
            count += observer.found.size();
        }
        if (partition.exchange().sum(count) == 0) {
            return true;
        }
        const Table<Violation> violations =
            mail_from_locations<Violation>(partition, [&](LocationId observer, auto& outbox) {
                for (const Violation& violation :
                     observers[partition.locations().offset(observer)].found) {
                    outbox.post(violation.early.location, violation);
                }
            });
        partition.for_each_location([&](LocationId location) {
            if (!violations[location].empty()) {
                records.add_jumps(location, maps[location], violations[location]);
            }
        });
    }
    return false;
}

}  // namespace

uint64_t count_violations(const Partition& partition, const ProblemTable& problems) {
    uint64_t violations = 0;
    for (const trace::Problems& own : problems) {
        violations += own.count(ProblemKind::ClockViolation);
    }
    return partition.exchange().sum(violations);
}

bool needs_correction(const Partition& partition, const Locations& locations, uint64_t violations) {
    const Definitions& definitions = partition.definitions();
    const bool has_several_hosts = std::any_of(
        definitions.processes.begin(), definitions.processes.end(),
        [&](const auto& process) { return process.host != definitions.processes.front().host; });
    const bool has_offsets =
        std::any_of(locations.begin(), locations.end(),
                    [](const LocationFacts& facts) { return facts.has_clock_offsets; });
    const bool was_measured = partition.exchange().sum(has_offsets ? 1 : 0) > 0 &&
                              !definitions.properties.contains(trace::property::wall_clock_offsets);
    return !partition.is_summary() && (violations > 0 || (has_several_hosts && !was_measured));
}

TimeMaps correct_clocks(const ClockTables& tables, ClockFacts& facts) {
    const Partition& partition = tables.partition;
    const ClockEstimate estimate = estimate_clocks(tables);
    TimeMaps maps(partition);
    CorrectedRecords records(tables);
    partition.for_each_location([&](LocationId location) {
        maps[location] = TimeMap(estimate.corrections[partition.process_of(location)]);
        records.straighten(location, maps[location]);
    });
    const bool converged = remove_violations(partition, records, maps);

    Ticks largest = 0;
    for (const LocationId location : partition.locations()) {
        if (!converged) {
            maps[location].drop_jumps();
        }
        const LocationFacts& own = tables.locations[location];
        largest = std::max(largest, maps[location].largest_shift(own.first_time, own.last_time));
    }
    largest = std::ranges::max(partition.exchange().join(std::vector{largest}));
    facts.was_estimated = true;
    facts.largest_shift = partition.definitions().seconds(static_cast<double>(largest));
    if (estimate.uncertainty) {
        facts.uncertainty = partition.definitions().seconds(*estimate.uncertainty);
    }
    return maps;
}

}  // namespace waitscope::analysis
