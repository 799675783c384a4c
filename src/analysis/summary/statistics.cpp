#include "analysis/summary/statistics.h"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <tuple>

namespace waitscope::analysis {
namespace {

constexpr size_t most_instances = 5;

struct Worst {
    Ticks instance;
    Ticks start;
    Ticks duration;
    LocationId location;
    CallPathId path;

    bool is_worse_than(const Worst& other) const {
        return std::tie(other.instance, location, start, path) <
               std::tie(instance, other.location, other.start, other.path);
    }
};

struct Instances {
    void add(const Worst& candidate) {
        if (worst.size() == most_instances && !candidate.is_worse_than(worst.back())) {
            return;
        }
        auto slot = std::find_if(worst.begin(), worst.end(),
                                 [&](const Worst& each) { return each.path == candidate.path; });
        if (slot == worst.end()) {
            slot = worst.size() < most_instances ? worst.insert(slot, candidate) : worst.end() - 1;
        } else if (!candidate.is_worse_than(*slot)) {
            return;
        }
        *slot = candidate;
        std::sort(worst.begin(), worst.end(),
                  [](const Worst& a, const Worst& b) { return a.is_worse_than(b); });
    }

    std::vector<Ticks> lengths;
    std::vector<Worst> worst;
};

using ByPattern = IdVector<MetricId, Instances>;

ByPattern collect_instances(const Partition& partition) {
    tbb::enumerable_thread_specific<ByPattern> parts(profile::built_in_metric_count);
    parallel_for(partition.timelines().size(), [&](size_t index) {
        const Timeline& timeline = partition.timelines()[index];
        ByPattern& own = parts.local();
        for (size_t number = 0; number < timeline.waits.size(); ++number) {
            if (const Wait& wait = timeline.waits[number]; wait.instance > 0) {
                own[wait.metric].lengths.push_back(wait.instance);
                own[wait.metric].add({wait.instance, timeline.start_of(number), wait.duration,
                                      timeline.location, wait.path});
            }
        }
    });
    ByPattern all(profile::built_in_metric_count);
    for (const ByPattern& part : parts) {
        for (const MetricId metric : all.ids()) {
            all[metric].lengths.insert(all[metric].lengths.end(), part[metric].lengths.begin(),
                                       part[metric].lengths.end());
            for (const Worst& worst : part[metric].worst) {
                all[metric].add(worst);
            }
        }
    }
    return all;
}

// The value with `rank` smaller ones, among those of all partitions. None of them is gathered.
Ticks select(exchange::Exchange& exchange, std::vector<Ticks>& values, uint64_t rank) {
    if (exchange.size() == 1) {
        std::nth_element(values.begin(), values.begin() + static_cast<ptrdiff_t>(rank),
                         values.end());
        return values[rank];
    }
    std::sort(values.begin(), values.end());
    Ticks low = 0;
    for (Ticks step = Ticks{1} << 62; step > 0; step /= 2) {
        const auto below =
            std::lower_bound(values.begin(), values.end(), low + step) - values.begin();
        low += exchange.sum(below) <= rank ? step : 0;
    }
    return low;
}

PatternStatistics summarise(const Partition& partition, MetricId metric, uint64_t count,
                            Instances& own) {
    exchange::Exchange& exchange = partition.exchange();
    const auto seconds = [&](Ticks ticks) {
        return partition.definitions().seconds(static_cast<double>(ticks));
    };
    PatternStatistics statistics{
        metric, count, seconds(select(exchange, own.lengths, count / 2)), 0, {}};
    if (count % 2 == 0) {
        statistics.median =
            (statistics.median + seconds(select(exchange, own.lengths, count / 2 - 1))) / 2;
    }
    Instances all;
    for (const Worst& candidate : exchange.collect(own.worst)) {
        all.add(candidate);
    }
    for (const Worst& worst : all.worst) {
        statistics.maximum = std::max(statistics.maximum, seconds(worst.instance));
        statistics.worst.push_back({seconds(worst.instance), worst.location, worst.path,
                                    seconds(worst.start), seconds(worst.start + worst.duration)});
    }
    return statistics;
}

}  // namespace

std::vector<PatternStatistics> measure_patterns(const Partition& partition) {
    ByPattern patterns = collect_instances(partition);
    std::vector<uint64_t> counts;
    for (const Instances& instances : patterns) {
        counts.push_back(instances.lengths.size());
    }
    counts = partition.exchange().sum_each(counts);
    std::vector<PatternStatistics> statistics;
    for (const MetricId metric : patterns.ids()) {
        if (counts[raw(metric)] > 0) {
            statistics.push_back(
                summarise(partition, metric, counts[raw(metric)], patterns[metric]));
        }
    }
    return statistics;
}

}  // namespace waitscope::analysis
