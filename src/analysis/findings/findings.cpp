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
    FlatMap<ProcessId, double> by_waiter;
    FlatMap<ProcessId, double> by_causer;
};

std::vector<Row> summarise(const Partition& partition, const Timeline& timeline) {
    FlatMap<Key, Row> sums;
    const ProcessId waiter = partition.process_of(timeline.location);
    for (const Wait& wait : timeline.waits) {
        const Key key{raw(wait.metric), timeline.path_of(wait.point), waiter,
                      partition.process_of(wait.cause.location)};
        Row& row = *sums.insert(key, {key, 0, 0});
        row.ticks += static_cast<double>(wait.duration);
        ++row.instances;
    }
    std::vector<Row> rows;
    rows.reserve(sums.size());
    sums.for_each([&](const Key& /*key*/, const Row& row) { rows.push_back(row); });
    return rows;
}

std::vector<uint32_t> notable_ranks(const FlatMap<ProcessId, double>& amounts) {
    double largest = 0;
    amounts.for_each(
        [&](ProcessId /*rank*/, double amount) { largest = std::max(largest, amount); });
    std::vector<uint32_t> ranks;
    amounts.for_each([&](ProcessId process, double amount) {
        if (amount >= notable_share_of_largest_rank * largest) {
            ranks.push_back(raw(process));
        }
    });
    std::sort(ranks.begin(), ranks.end());
    return ranks;
}

}  // namespace

std::vector<Finding> gather_findings(const Partition& partition, const profile::Profile& profile) {
    std::vector<std::vector<Row>> rows(partition.timelines().size());
    parallel_for(rows.size(), [&](size_t index) {
        rows[index] = summarise(partition, partition.timelines()[index]);
    });
    exchange::Batch own;
    for (const std::vector<Row>& list : rows) {
        for (const Row& row : list) {
            own.put(row);
        }
    }
    std::map<std::pair<MetricId, CallPathId>, Tally> tallies;
    for (exchange::Batch& batch : partition.exchange().gather(std::move(own))) {
        while (!batch.exhausted()) {
            const auto row = batch.take<Row>();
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
