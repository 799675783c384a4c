#include "analysis/replay/portions.h"

namespace waitscope::analysis {
namespace {

// An interval that is not much longer than the time between samples is charged to whichever
// function a sample met, so two equal ranks seem to differ in every step. The chosen functions'
// part of such an interval is taken to be their share of the recent ones that ended in the same
// call.
class RecentShare {
public:
    double estimate(double chosen, double sampled, double memory) {
        const double kept = 1 - sampled / memory;
        chosen_ = chosen_ * kept + chosen;
        sampled_ = sampled_ * kept + sampled;
        return chosen_ > 0 ? sampled * chosen_ / sampled_ : 0;
    }

private:
    double chosen_ = 0;
    double sampled_ = 0;
};

struct Interval {
    double exact = 0;  // Of the chosen call paths that have events.
    double chosen = 0;
    double sampled = 0;  // Of all call paths that are known from samples.
};

// Reads a location's time log, one interval after the other.
class IntervalReader {
public:
    IntervalReader(const CallTable& calls, const IdVector<CallPathId, double>& weights)
        : log_(calls.time_log) {
        for (const LocalPathId id : calls.paths.ids()) {
            const double weight = weights[calls.global_paths[id]];
            const bool is_sampled = calls.paths[id].traits.nature == Nature::Sampled;
            per_tick_.push_back(is_sampled ? Interval{0, weight, 1} : Interval{weight, 0, 0});
            has_chosen_time_ = has_chosen_time_ || (weight > 0 && calls.paths[id].time_logged > 0);
        }
    }

    bool has_chosen_time() const { return has_chosen_time_; }

    [[gnu::always_inline]] Interval read_until(size_t checkpoint) {
        Interval interval;
        log_.for_each(std::exchange(read_, checkpoint), checkpoint, [&](uint32_t path, Ticks time) {
            const Interval& unit = per_tick_[path];
            const auto ticks = static_cast<double>(time);
            interval = {interval.exact + unit.exact * ticks, interval.chosen + unit.chosen * ticks,
                        interval.sampled + unit.sampled * ticks};
        });
        return interval;
    }

private:
    const TimeLog& log_;
    std::vector<Interval> per_tick_;  // By local call path.
    bool has_chosen_time_ = false;
    size_t read_ = 0;
};

}  // namespace

Column<Portion> find_portions(const Partition& partition, const CallTable& calls,
                              const IdVector<CallPathId, double>& weights) {
    const auto second = static_cast<double>(partition.definitions().ticks_per_second);
    const double shortest_well_sampled = 0.016 * second;
    const double memory = 0.25 * second;
    const double negligible = 1e-6 * second;

    Column<Portion> portions(partition.store());
    IntervalReader reader(calls, weights);
    if (!reader.has_chosen_time()) {
        return portions;
    }
    IdVector<LocalPathId, RecentShare> shares(calls.paths.size());
    double pending = 0;
    for (size_t index = 0; index < calls.synchronising.size(); ++index) {
        const Call& call = calls.synchronising.row(index);
        Interval interval = reader.read_until(call.checkpoint);
        if (interval.sampled > 0 && interval.sampled < shortest_well_sampled) {
            interval.chosen = shares[call.path].estimate(interval.chosen, interval.sampled, memory);
        }
        pending += interval.exact + interval.chosen;
        // The moments between quick calls are not worth a row each.
        if (pending >= negligible || (pending > 0 && calls.paths[call.path].traits.can_block)) {
            portions.push_back({call.enter, id_at<CallId>(index), pending, pending});
            pending = 0;
        }
    }
    const Interval last = reader.read_until(calls.time_log.size());
    if (pending += last.exact + last.chosen; pending > 0) {
        portions.push_back({INT64_MAX, none<CallId>, pending, pending});
    }
    return portions;
}

}  // namespace waitscope::analysis
