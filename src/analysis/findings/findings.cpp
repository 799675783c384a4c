#include "analysis/findings/findings.h"

#include <algorithm>
#include <map>

namespace waitscope::analysis {
namespace {

constexpr double notable_share_of_time = 0.01;
constexpr double notable_share_of_largest_rank = 0.25;

struct Key {
    uint32_t metric;
    CallPathId path;
    ProcessId waiter;
    ProcessId causer;

    bool operator==(const Key&) const = default;
};

struct Row {
    Key key;
    double ticks;
    uint64_t instances;
};

struct Tally {
    double ticks = 0;
    uint64_t instances = 0;
    std::map<ProcessId, double> by_waiter;
    std::map<ProcessId, double> by_causer;
};

std::vector<Row> summarise(const Partition& partition) {
    FlatMap<Key, Row> sums;
    for (const Timeline& timeline : partition.timelines()) {
        for (const Wait& wait : timeline.waits) {
            const Key key{raw(wait.metric), timeline.path_of(wait.point),
                          partition.process_of(timeline.location),
                          partition.process_of(wait.cause.location)};
            Row& row = *sums.insert(key, {key, 0, 0});
            row.ticks += static_cast<double>(wait.duration);
            ++row.instances;
        }
    }
    std::vector<Row> rows;
    sums.for_each([&](const Key& /*key*/, const Row& row) { rows.push_back(row); });
    return rows;
}

std::vector<uint32_t> notable_ranks(const std::map<ProcessId, double>& amounts) {
    double largest = 0;
    for (const auto& [process, amount] : amounts) {
        largest = std::max(largest, amount);
    }
    std::vector<uint32_t> ranks;
    for (const auto& [process, amount] : amounts) {
        if (amount >= notable_share_of_largest_rank * largest) {
            ranks.push_back(raw(process));
        }
    }
    return ranks;
}

}  // namespace

std::vector<Finding> gather_findings(const Partition& partition, const profile::Profile& profile) {
    exchange::Batch own;
    own.put_list(summarise(partition));
    std::map<std::pair<MetricId, CallPathId>, Tally> tallies;
    for (exchange::Batch& batch : partition.exchange().gather(std::move(own))) {
        for (const Row& row : batch.take_list<std::vector<Row>>()) {
            Tally& tally = tallies[{id_at<MetricId>(row.key.metric), row.key.path}];
            tally.ticks += row.ticks;
            tally.instances += row.instances;
            tally.by_waiter[row.key.waiter] += row.ticks;
            tally.by_causer[row.key.causer] += row.ticks;
        }
    }
    const double threshold = notable_share_of_time * profile.total("time"_metric);
    std::vector<Finding> findings;
    for (const auto& [key, tally] : tallies) {
        const double seconds = partition.definitions().seconds(tally.ticks);
        if (seconds >= threshold) {
            findings.push_back({key.first, seconds, tally.instances, key.second,
                                notable_ranks(tally.by_waiter), notable_ranks(tally.by_causer),
                                std::string(profile::spec_of(key.first).advice)});
        }
    }
    std::stable_sort(findings.begin(), findings.end(),
                     [](const Finding& a, const Finding& b) { return a.seconds > b.seconds; });
    return findings;
}

}  // namespace waitscope::analysis
