#include "analysis/findings/steps.h"

#include <map>
#include <memory>
#include <mutex>

#include "exchange/alone.h"

namespace waitscope::analysis {
namespace {

constexpr size_t fewest_steps = 3;

// When each call of one call path ended.
using Ends = Column<Ticks>;

// Of every `stride`-th call, from the middle of the run.
std::vector<Ticks> some_gaps(const Ends& ends, size_t stride) {
    constexpr size_t most_gaps = 256;
    const size_t gaps = ends.size() / stride - 1;
    const size_t first = gaps > most_gaps ? (gaps - most_gaps) / 2 : 0;
    std::vector<Ticks> lengths;
    for (size_t step = first + 1; step <= std::min(gaps, first + most_gaps); ++step) {
        lengths.push_back(ends[(step + 1) * stride - 1] - ends[step * stride - 1]);
    }
    return lengths;
}

// Steps may grow, but one is seldom twice as long as its neighbour. And a burst of calls is regular
// too, but leaves most of the time from the first to the last one unexplained.
bool is_regular(const Ends& ends, size_t stride) {
    std::vector<Ticks> gaps = some_gaps(ends, stride);
    size_t alike = 0;
    for (size_t index = 1; index < gaps.size(); ++index) {
        const auto [shorter, longer] = std::minmax(gaps[index - 1], gaps[index]);
        alike += longer <= 2 * shorter ? 1 : 0;
    }
    const auto middle = gaps.begin() + static_cast<ptrdiff_t>(gaps.size() / 2);
    std::nth_element(gaps.begin(), middle, gaps.end());
    const size_t steps = ends.size() / stride;
    const double explained = static_cast<double>(*middle) * static_cast<double>(steps);
    return 4 * alike >= 3 * (gaps.size() - 1) && *middle > 0 &&
           3 * explained >= static_cast<double>(ends.back() - ends[stride - 1]);
}

// Steps, with what it takes to list them.
struct Loop : Steps {
    std::shared_ptr<const Ends> ends;  // Every `stride`-th ends a step.
    size_t stride = 1;
    bool fills_its_region = false;  // A step is one visit, and what lies between two is no part.
};

Loop steps_of(CallPathId path, const std::shared_ptr<Ends>& ends, size_t stride) {
    Loop steps{{ends->size() / stride, 0, path}, ends, stride};
    for (size_t part = 0; part < steps.period_ends.size(); ++part) {
        const size_t step = (steps.count - 1) * part / (steps.period_ends.size() - 1);
        steps.period_ends[part] = (*ends)[(step + 1) * stride - 1];
    }
    const Ticks without_first = steps.period_ends.back() - steps.period_ends.front();
    steps.length = without_first + without_first / static_cast<Ticks>(steps.count - 1);
    return steps;
}

// A step may make the same call several times.
std::optional<Loop> steps_if_regular(CallPathId path, const std::shared_ptr<Ends>& ends) {
    constexpr size_t most_calls_in_a_step = 32;
    for (size_t stride = 1; stride <= std::min(most_calls_in_a_step, ends->size() / fewest_steps);
         ++stride) {
        if (is_regular(*ends, stride)) {
            return steps_of(path, ends, stride);
        }
    }
    return std::nullopt;
}

// Of the loops that last about as long as the longest, the innermost.
Loop steps_by_calls(const CallTable& calls, const Column<PhaseEnd>& phase_ends) {
    std::map<LocalPathId, std::shared_ptr<Ends>> by_path;
    for (const PhaseEnd& end : phase_ends) {
        const Call& call = calls[end.call];
        if (call.leave > calls.clip.from && call.leave < calls.clip.to) {
            std::shared_ptr<Ends>& ends = by_path[call.path];
            ends = ends ? ends : std::make_shared<Ends>(phase_ends.store());
            ends->push_back(call.leave);
        }
    }
    std::vector<Loop> loops;
    Ticks longest = 0;
    for (const auto& [path, ends] : by_path) {
        if (const std::optional<Loop> steps = steps_if_regular(calls.global_paths[path], ends)) {
            loops.push_back(*steps);
            longest = std::max(longest, steps->period_ends.back() - steps->period_ends.front());
        }
    }
    Loop best;
    for (const Loop& loop : loops) {
        const Ticks length = loop.period_ends.back() - loop.period_ends.front();
        best = 4 * length >= 3 * longest && loop.count > best.count ? loop : best;
    }
    return best;
}

struct Visits {
    std::shared_ptr<Ends> ends;
    Ticks time = 0;
};

std::map<LocalPathId, Visits> visits_by_path(const Column<Annotation>& annotations) {
    std::map<LocalPathId, Visits> by_path;
    for (const Annotation& visit : annotations) {
        Visits& visits = by_path[visit.path];
        visits.ends = visits.ends ? visits.ends : std::make_shared<Ends>(annotations.store());
        visits.ends->push_back(visit.leave);
        visits.time += visit.leave - visit.enter;
    }
    std::erase_if(by_path,
                  [](const auto& entry) { return entry.second.ends->size() < fewest_steps; });
    return by_path;
}

// The region that is entered repeatedly and holds most time.
Loop steps_by_annotations(const CallTable& calls, const std::map<LocalPathId, Visits>& by_path) {
    Loop best;
    for (const auto& [path, visits] : by_path) {
        if (visits.time > best.length) {
            best = steps_of(calls.global_paths[path], visits.ends, 1);
            best.length = visits.time;
            best.fills_its_region = true;
        }
    }
    return best;
}

// PyTorch marks each of its steps, though not always the whole of it.
Loop steps_of_training(const Definitions& definitions, const CallTable& calls,
                       const std::map<LocalPathId, Visits>& by_path) {
    for (const char* mark :
         {trace::region_name::profiler_step, trace::region_name::optimizer_step}) {
        for (const auto& [path, visits] : by_path) {
            if (definitions.regions[trace::RegionId{calls.paths[path].region.id}].name.starts_with(
                    mark)) {
                return steps_of(calls.global_paths[path], visits.ends, 1);
            }
        }
    }
    return {};
}

bool can_block(const RegionTraits& call) {
    return call.can_block;
}

bool blocks_in_system(const RegionTraits& call) {
    return call.time_metric == "blocked"_metric;
}

// Without MPI's calls, those of threads and devices will do.
Loop steps_of_location(const Partition& partition, const Scan& scan, LocationId location,
                       const Column<PhaseEnd>& phase_ends) {
    const CallTable& calls = scan.calls[location];
    const Ticks run = working_ticks(scan.locations[location], calls);
    const auto steps_at = [&](CallFilter counts) {
        exchange::Alone alone;
        return steps_by_calls(
            calls, find_phases(partition, scan.calls, {{location}, alone}, counts).ends.front());
    };
    Loop steps = steps_by_calls(calls, phase_ends);
    steps = steps.count > 0 ? steps : steps_at(can_block);
    // A script has many short loops on pipes and locks that are not its main one.
    if (steps.count == 0) {
        steps = steps_at(blocks_in_system);
        steps = 3 * steps.length >= run ? steps : Loop();
    }
    const std::map<LocalPathId, Visits> visits = visits_by_path(scan.annotations[location]);
    for (const Loop& marked : {steps_by_annotations(calls, visits),
                               steps_of_training(partition.definitions(), calls, visits)}) {
        if (marked.count > 0 && 4 * marked.length >= 3 * steps.length) {
            steps = marked;
        }
    }
    // A loop that is so short is not the main one.
    steps.length = std::min(steps.length, run);
    return 20 * steps.length >= run ? steps : Loop();
}

// Nothing marks where the first begins, so it is given what the others leave of their length.
void list_steps(const Loop& loop, const CallTable& calls, const Column<Annotation>& annotations,
                Column<StepSpan>& spans) {
    if (loop.fills_its_region) {
        for (const Annotation& visit : annotations) {
            if (calls.global_paths[visit.path] == loop.path) {
                spans.push_back({visit.enter, visit.leave});
            }
        }
        return;
    }
    Ticks start = std::min(loop.period_ends.front(), loop.period_ends.back() - loop.length);
    for (size_t step = 1; step <= loop.count; ++step) {
        const Ticks end = (*loop.ends)[step * loop.stride - 1];
        spans.push_back({std::exchange(start, end), end});
    }
}

}  // namespace

Steps find_steps(const Partition& partition, const Scan& scan, const Peers& ranks,
                 const Phases& phases, Column<StepSpan>& spans) {
    std::vector<Steps> own;
    if (has_first_peer(ranks)) {
        const LocationId first = ranks.own.front();
        const Loop loop = steps_of_location(partition, scan, first, phases.ends.front());
        list_steps(loop, scan.calls[first], scan.annotations[first], spans);
        own.push_back(loop);
    }
    own = partition.exchange().join(own);
    return own.empty() ? Steps() : own.front();
}

std::vector<double> time_in_set_up(const Partition& partition, const Calls& calls,
                                   const Steps& steps) {
    std::vector<double> times(calls.tree.size());
    for (const LocationId location : partition.locations()) {
        const CallTable& table = calls[location];
        if (steps.count == 0 || table.synchronising.empty()) {
            continue;
        }
        const auto later = std::partition_point(
            table.synchronising.begin(), table.synchronising.end(),
            [&](const Call& call) { return call.enter <= steps.period_ends.front(); });
        if (later.index() > 0) {
            table.for_each_time({none<CallId>, id_at<CallId>(later.index() - 1)},
                                [&](LocalPathId path, Ticks time) {
                                    times[raw(table.global_paths[path])] +=
                                        static_cast<double>(time);
                                });
        }
    }
    return partition.exchange().sum_each(std::move(times));
}

}  // namespace waitscope::analysis
