#include "analysis/summary/scaling.h"

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "profile/alignment.h"

namespace waitscope::analysis {
namespace {

using profile::Cell;
using profile::Profile;
using PathTimes = IdVector<CallPathId, double>;

// The indices of the runs, by their threads and then their ranks.
using Sizes = std::map<std::pair<uint32_t, uint32_t>, std::vector<size_t>>;

template <class Figure>
double median_of(const std::vector<size_t>& runs, Figure&& figure) {
    std::vector<double> values(runs.size());
    std::transform(runs.begin(), runs.end(), values.begin(), figure);
    std::sort(values.begin(), values.end());
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// A pool's parent hands out the work, and does none of it.
uint32_t working_threads(const Result& run) {
    const uint32_t workers = run.worker_count();
    const auto threads = static_cast<uint32_t>(run.run.threads - run.run.services.size());
    return std::max(1U, workers > 0 && run.run.ranks == workers + 1 ? threads - 1 : threads);
}

PathTimes critical_times(const Profile& profile) {
    PathTimes times(profile.paths.size());
    for (const Cell& cell : profile.cells("critical_path"_metric)) {
        times[cell.path] += cell.value;
    }
    return times;
}

// A wait is the other side of somebody's work, and must not be counted with it.
PathTimes slowest_times(const Profile& profile) {
    std::map<std::pair<CallPathId, LocationId>, double> net;
    for (const Cell& cell : profile.cells("time"_metric)) {
        net[{cell.path, cell.location}] += cell.value;
    }
    for (const MetricId id : profile.metrics.ids()) {
        if (profile.metrics[id].is_wait()) {
            for (const Cell& cell : profile.cells(id)) {
                net[{cell.path, cell.location}] -= cell.value;
            }
        }
    }
    PathTimes times(profile.paths.size());
    for (const auto& [place, seconds] : net) {
        times[place.first] = std::max(times[place.first], seconds);
    }
    return times;
}

std::vector<RunSize> measure_sizes(const std::vector<Result>& runs, const Sizes& sizes,
                                   Scaling scaling) {
    std::vector<RunSize> measured;
    double base_work = 0;
    for (const auto& entry : sizes) {
        const std::vector<size_t>& indices = entry.second;
        const auto median = [&](auto&& figure) {
            return median_of(indices, [&](size_t index) { return figure(runs[index]); });
        };
        RunSize& size = measured.emplace_back();
        std::tie(size.threads, size.ranks) = entry.first;
        size.repeats = static_cast<uint32_t>(indices.size());
        size.seconds = median([](const Result& run) { return run.run.seconds; });
        size.least_seconds = size.most_seconds = size.seconds;
        for (const size_t index : indices) {
            size.least_seconds = std::min(size.least_seconds, runs[index].run.seconds);
            size.most_seconds = std::max(size.most_seconds, runs[index].run.seconds);
        }
        const RunSize& base = measured.front();
        size.ideal_speedup = static_cast<double>(size.threads) / base.threads;
        size.ideal_seconds = base.seconds / (scaling == Scaling::Strong ? size.ideal_speedup : 1);
        size.efficiency = size.ideal_seconds / size.seconds;
        size.speedup = size.efficiency * size.ideal_speedup;
        size.factors = {
            median([](const Result& run) { return run.efficiency.overall.parallel; }),
            median([](const Result& run) { return run.efficiency.overall.load_balance; }),
            median([](const Result& run) { return run.efficiency.overall.communication; })};
        // For the same amount of the problem.
        const double work =
            median([](const Result& run) { return run.profile.total("comp"_metric); }) /
            (scaling == Scaling::Weak ? size.threads : 1);
        base_work = measured.size() == 1 ? work : base_work;
        size.computational_scalability = work > 0 ? base_work / work : 1;
    }
    return measured;
}

std::vector<ScalingLimit> find_limits(const std::vector<PathTimes>& times, const Sizes& sizes,
                                      const std::vector<RunSize>& measured) {
    constexpr double least_share = 0.001;
    const double ideal_factor = measured.back().ideal_seconds / measured.front().seconds;
    std::vector<ScalingLimit> limits;
    for (const CallPathId path : times.front().ids()) {
        ScalingLimit limit{path, 0, {}};
        for (const auto& entry : sizes) {
            limit.seconds.push_back(
                median_of(entry.second, [&](size_t run) { return times[run][path]; }));
        }
        limit.lost_seconds = limit.seconds.back() - ideal_factor * limit.seconds.front();
        if (limit.lost_seconds > least_share * measured.back().seconds) {
            limits.push_back(std::move(limit));
        }
    }
    std::stable_sort(limits.begin(), limits.end(),
                     [](const ScalingLimit& a, const ScalingLimit& b) {
                         return a.lost_seconds > b.lost_seconds;
                     });
    return limits;
}

}  // namespace

ScalingStudy study_scaling(std::vector<Result> runs, Scaling scaling) {
    const auto order = [](const Result& run) {
        return std::tuple(working_threads(run), run.run.ranks, run.run.seconds);
    };
    std::stable_sort(runs.begin(), runs.end(),
                     [&](const Result& a, const Result& b) { return order(a) < order(b); });
    Sizes sizes;
    for (size_t index = 0; index < runs.size(); ++index) {
        sizes[{working_threads(runs[index]), runs[index].run.ranks}].push_back(index);
    }
    if (sizes.size() < 2) {
        throw WrongCall("scale needs runs of several sizes, and all of these have " +
                        counted(sizes.begin()->first.first, "thread") +
                        "; diff compares runs of one size");
    }
    std::vector<RunSize> measured = measure_sizes(runs, sizes, scaling);
    std::vector<Profile> profiles;
    profiles.reserve(runs.size());
    for (Result& run : runs) {
        profiles.push_back(std::move(run.profile));
    }
    profile::align_profiles(profiles);
    const bool has_critical_path = std::ranges::all_of(
        profiles, [](const Profile& profile) { return profile.total("critical_path"_metric) > 0; });
    std::vector<PathTimes> times(profiles.size());
    std::transform(profiles.begin(), profiles.end(), times.begin(),
                   has_critical_path ? critical_times : slowest_times);

    ScalingStudy study{scaling, std::move(measured), {}, {}, has_critical_path};
    study.limits = find_limits(times, sizes, study.sizes);
    study.paths.regions = std::move(profiles.front().regions);
    study.paths.paths = std::move(profiles.front().paths);
    return study;
}

}  // namespace waitscope::analysis
