#include "report/timeline/step_times.h"

#include <bit>
#include <mutex>

namespace waitscope::report {
namespace {

using profile::CallPathId;

constexpr size_t most_groups = 200;

// What is measured of each location in each step.
namespace measure {
constexpr size_t is_active = 0;
constexpr size_t waiting = 1;
constexpr size_t work = 2;
constexpr size_t first_cause = 3;
}  // namespace measure

// A bit for each measure that a call path's time counts for.
using Measures = uint64_t;
constexpr size_t most_causes = 64 - measure::first_cause;

struct PathMeasures {
    IdVector<CallPathId, Measures> of_paths;
    size_t count;
};

// Only the first partition has the findings.
PathMeasures measures_of_paths(const formats::Scene& scene) {
    const profile::Profile& profile = scene.result().profile;
    const std::vector<const analysis::Finding*> findings = scene.result().findings_with_shutdown();
    const size_t causes = std::min(findings.size(), most_causes);
    std::vector<Measures> bits;
    for (const CallPathId path : profile.paths.ids()) {
        const bool is_work = analysis::is_work(analysis::traits_of(profile.region_of(path)));
        bits.push_back(is_work ? Measures{1} << measure::work : 0);
    }
    for (size_t cause = 0; cause < causes; ++cause) {
        if (const auto& breakdown = findings[cause]->breakdown) {
            for (const CallPathId path : breakdown->work_paths) {
                bits[raw(path)] |= Measures{1} << (measure::first_cause + cause);
            }
        }
    }
    exchange::Exchange& exchange = scene.partition().exchange();
    bits = exchange.broadcast(std::move(bits));
    return {{bits.begin(), bits.end()}, measure::first_cause + exchange.sum(causes)};
}

struct Interval {
    Nanoseconds start;
    Nanoseconds end;

    Nanoseconds overlap(Nanoseconds from, Nanoseconds to) const {
        return std::max<Nanoseconds>(0, std::min(end, to) - std::max(start, from));
    }
};

// Goes through one location's calls and waits once, while it is given the steps in order.
class StepMeter {
public:
    StepMeter(const formats::Scene& scene, const PathMeasures& measures, LocationId location)
        : scene_(scene),
          measures_(measures),
          calls_(scene.scan().calls[location]),
          log_(calls_.call_log),
          ticks_(calls_.call_log.start()),
          waits_{scene.waits(location).begin(), scene.waits(location).end()},
          unfed_{scene.unfed(location).begin(), scene.unfed(location).end()},
          is_counted_(scene.partition().is_thread(location) &&
                      !scene.scan().locations[location].is_service),
          works_between_calls_(scene.works_between_calls(location)) {}

    // `values` has a zero for each measure.
    void measure(Interval step, std::span<Nanoseconds> values) {
        add_calls(step, values);
        values[measure::waiting] = take_off(waits_, step, values);
        take_off(unfed_, step, values);
        if (!is_counted_) {
            std::ranges::fill(values.first(measure::first_cause), 0);
        }
    }

private:
    static void add(Measures bits, Nanoseconds time, std::span<Nanoseconds> values) {
        for (; bits != 0; bits &= bits - 1) {
            values[std::countr_zero(bits)] += time;
        }
    }

    // The segment that reaches beyond the step stays for the next one.
    void add_calls(Interval step, std::span<Nanoseconds> values) {
        while (true) {
            if (const Nanoseconds time = step.overlap(segment_.start, segment_.end);
                time > 0 && (path_ != none<analysis::LocalPathId> || works_between_calls_)) {
                values[measure::is_active] = 1;
                add(path_ == none<analysis::LocalPathId>
                        ? Measures{1} << measure::work
                        : measures_.of_paths[calls_.global_paths[path_]],
                    time, values);
            }
            if (segment_.end >= step.end || log_.is_done()) {
                return;
            }
            const analysis::CallLog::Segment next = log_.next();
            segment_ = {scene_.nanoseconds(ticks_), scene_.nanoseconds(ticks_ + next.length)};
            ticks_ += next.length;
            path_ = next.path;
        }
    }

    // Waiting in a call path is no work in it. Returns how much there is.
    Nanoseconds take_off(store::Rows<WaitSpan>& waits, Interval step,
                         std::span<Nanoseconds> values) const {
        Nanoseconds sum = 0;
        for (; !waits.empty() && waits.front().start < step.end; ++waits.first) {
            const WaitSpan& wait = waits.front();
            const Nanoseconds time = step.overlap(wait.start, wait.end);
            add(measures_.of_paths[wait.path], -time, values);
            sum += time;
            if (wait.end > step.end) {
                break;
            }
        }
        return sum;
    }

    const formats::Scene& scene_;
    const PathMeasures& measures_;
    const analysis::CallTable& calls_;
    analysis::CallLog::Reader log_;
    trace::Ticks ticks_;  // Where the next segment begins.
    Interval segment_{0, 0};
    analysis::LocalPathId path_ = none<analysis::LocalPathId>;
    store::Rows<WaitSpan> waits_;
    store::Rows<WaitSpan> unfed_;
    const bool is_counted_;
    const bool works_between_calls_;
};

// Of one measure in one step, over locations.
using Spread = StepGroup::CauseTime;

void merge(Spread& into, const Spread& other) {
    into = {std::max(into.most, other.most), into.all + other.all};
}

// A row of measures for each step. Only the first partition gets them.
std::vector<Spread> measure_batch(const analysis::Partition& partition,
                                  std::vector<StepMeter>& meters, std::span<const Interval> steps,
                                  size_t measures) {
    std::vector<Spread> spreads(steps.size() * measures);
    std::mutex mutex;
    analysis::parallel_for(meters.size(), [&](size_t meter) {
        std::vector<Nanoseconds> values(spreads.size());
        for (size_t step = 0; step < steps.size(); ++step) {
            meters[meter].measure(steps[step],
                                  std::span(values).subspan(step * measures, measures));
        }
        const std::lock_guard lock(mutex);
        for (size_t index = 0; index < values.size(); ++index) {
            const Nanoseconds value = std::max<Nanoseconds>(0, values[index]);
            merge(spreads[index], {value, value});
        }
    });
    const size_t size = spreads.size();
    spreads = partition.exchange().collect(std::move(spreads));
    for (size_t index = size; index < spreads.size(); ++index) {
        merge(spreads[index % size], spreads[index]);
    }
    spreads.resize(std::min(size, spreads.size()));
    return spreads;
}

void add_step(StepGroup& group, Interval step, std::span<const Spread> spreads) {
    group.start = group.steps++ == 0 ? step.start : group.start;
    group.end = step.end;
    group.length += step.end - step.start;
    const auto mean = [&](size_t index) {
        const Nanoseconds threads = std::max<Nanoseconds>(1, spreads[measure::is_active].all);
        return static_cast<double>(spreads[index].all) / static_cast<double>(threads);
    };
    group.waiting += mean(measure::waiting);
    group.imbalance += static_cast<double>(spreads[measure::work].most) - mean(measure::work);
    group.causes.resize(spreads.size() - measure::first_cause);
    for (size_t cause = 0; cause < group.causes.size(); ++cause) {
        group.causes[cause].most += spreads[measure::first_cause + cause].most;
        group.causes[cause].all += spreads[measure::first_cause + cause].all;
    }
}

// One partition has the steps, and all get them.
std::vector<Interval> shared_steps(const formats::Scene& scene, size_t first, size_t count) {
    const store::Column<analysis::StepSpan>& own = scene.analysis().tables().steps;
    std::vector<Interval> steps;
    for (size_t step = first; step < std::min(first + count, own.size()); ++step) {
        steps.push_back({scene.nanoseconds(own[step].start), scene.nanoseconds(own[step].end)});
    }
    return scene.partition().exchange().join(steps);
}

}  // namespace

// A run may have millions of steps, so they are measured in batches.
std::vector<StepGroup> measure_steps(const formats::Scene& scene) {
    const analysis::Partition& partition = scene.partition();
    const size_t count = partition.exchange().sum(scene.analysis().tables().steps.size());
    const size_t steps_per_group = (count + most_groups - 1) / most_groups;
    const size_t batch = std::max<size_t>(16, 8192 / partition.exchange().size());
    const PathMeasures measures = measures_of_paths(scene);
    std::vector<StepMeter> meters;
    for (const LocationId location : partition.locations()) {
        meters.emplace_back(scene, measures, location);
    }
    std::vector<StepGroup> groups;
    for (size_t first = 0; first < count; first += batch) {
        const std::vector<Interval> steps = shared_steps(scene, first, batch);
        const std::vector<Spread> spreads = measure_batch(partition, meters, steps, measures.count);
        for (size_t step = 0; step < spreads.size() / measures.count; ++step) {
            if ((first + step) % steps_per_group == 0) {
                groups.push_back({first + step});
            }
            add_step(groups.back(), steps[step],
                     std::span(spreads).subspan(step * measures.count, measures.count));
        }
    }
    return groups;
}

}  // namespace waitscope::report
