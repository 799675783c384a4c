#include "analysis/summary/statistics.h"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <bit>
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

// The worst instances of one pattern, each on another call path.
struct WorstInstances {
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

    std::vector<Worst> worst;
};

// The instances of one pattern that one thread has come across.
struct Instances {
    explicit Instances(store::Store& store) : lengths(store) {}

    Column<Ticks> lengths;
    WorstInstances worst;
};

// For each pattern, what the threads have found.
using ByPattern = IdVector<MetricId, std::vector<Instances>>;

ByPattern collect_instances(const Partition& partition, const Table<Wait>& waits) {
    tbb::enumerable_thread_specific<ByPattern> parts(profile::built_in_metric_count);
    partition.for_each_location([&](LocationId location) {
        ByPattern& own = parts.local();
        for (const Wait& wait : waits[location]) {
            if (wait.instance > 0) {
                std::vector<Instances>& list = own[wait.metric];
                Instances& instances =
                    list.empty() ? list.emplace_back(partition.store()) : list.front();
                instances.lengths.push_back(wait.instance);
                instances.worst.add(
                    {wait.instance, wait.start, wait.duration, location, wait.path});
            }
        }
    });
    ByPattern all(profile::built_in_metric_count);
    for (ByPattern& part : parts) {
        for (const MetricId metric : all.ids()) {
            std::ranges::move(part[metric], std::back_inserter(all[metric]));
        }
    }
    return all;
}

// The length with `rank` smaller ones, among those of all partitions. It is found digit by digit,
// so none of them is gathered or moved.
Ticks select(exchange::Exchange& exchange, const std::vector<Instances>& parts, Ticks largest,
             uint64_t rank) {
    constexpr int digit_bits = 12;
    constexpr uint64_t digits = 1 << digit_bits;
    uint64_t prefix = 0;
    for (int shift = static_cast<int>(std::bit_width(static_cast<uint64_t>(largest)) - 1) /
                     digit_bits * digit_bits;
         shift >= 0; shift -= digit_bits) {
        // Lengths with another prefix fall on the place after the last digit.
        std::vector<uint64_t> counts(digits + 1);
        for (const Instances& part : parts) {
            for (const Ticks length : part.lengths) {
                ++counts[std::min(digits,
                                  (static_cast<uint64_t>(length) >> shift) - prefix * digits)];
            }
        }
        counts = exchange.sum_each(std::move(counts));
        uint64_t digit = 0;
        for (; rank >= counts[digit]; ++digit) {
            rank -= counts[digit];
        }
        prefix = prefix * digits + digit;
    }
    return static_cast<Ticks>(prefix);
}

WorstInstances worst_of_all(exchange::Exchange& exchange, const std::vector<Instances>& parts) {
    std::vector<Worst> candidates;
    for (const Instances& part : parts) {
        candidates.insert(candidates.end(), part.worst.worst.begin(), part.worst.worst.end());
    }
    WorstInstances all;
    for (const Worst& candidate : exchange.join(candidates)) {
        all.add(candidate);
    }
    return all;
}

PatternStatistics summarise(const Partition& partition, MetricId metric, uint64_t count,
                            const std::vector<Instances>& parts) {
    const auto seconds = [&](Ticks ticks) {
        return partition.definitions().seconds(static_cast<double>(ticks));
    };
    const WorstInstances all = worst_of_all(partition.exchange(), parts);
    const auto length_at = [&](uint64_t rank) {
        return seconds(select(partition.exchange(), parts, all.worst.front().instance, rank));
    };
    PatternStatistics statistics{metric, count, length_at(count / 2), 0, {}};
    if (count % 2 == 0) {
        statistics.median = (statistics.median + length_at(count / 2 - 1)) / 2;
    }
    for (const Worst& worst : all.worst) {
        statistics.maximum = std::max(statistics.maximum, seconds(worst.instance));
        statistics.worst.push_back({seconds(worst.instance), worst.location, worst.path,
                                    seconds(worst.start), seconds(worst.start + worst.duration)});
    }
    return statistics;
}

}  // namespace

std::vector<PatternStatistics> measure_patterns(const Partition& partition,
                                                const Table<Wait>& waits) {
    const ByPattern patterns = collect_instances(partition, waits);
    std::vector<uint64_t> counts(patterns.size());
    for (const MetricId metric : patterns.ids()) {
        for (const Instances& part : patterns[metric]) {
            counts[raw(metric)] += part.lengths.size();
        }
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
