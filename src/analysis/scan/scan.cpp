#include "analysis/scan/scan.h"

#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>

#include <atomic>
#include <numeric>

#include "analysis/scan/location_scanner.h"

#include "base/error.h"
#include "base/text.h"

namespace waitscope::analysis {

namespace {

class ByteProgress {
public:
    ByteProgress(const otf2::ArchiveReader& archive, const Partition& partition)
        : partition_(partition) {
        for (const LocationId location : partition.locations()) {
            total_ += static_cast<double>(archive.event_bytes(location));
        }
    }

    void add(size_t bytes) {
        partition_.report_progress(progress_after_reading * static_cast<double>(read_ += bytes) /
                                   total_);
    }

private:
    const Partition& partition_;
    double total_ = 1;
    std::atomic<uint64_t> read_ = 0;
};

// Numbers the call paths of all partitions alike, and tells each location the numbers of its own.
CallTree unify_paths(const Partition& partition, Calls& calls) {
    CallTree own;
    for (const LocationId location : partition.locations()) {
        calls[location].global_paths = own.merge(calls[location].paths);
    }
    exchange::Batch batch;
    batch.put_list(own.nodes());
    CallTree all;
    for (exchange::Batch& from : partition.exchange().all_gather(batch)) {
        all.merge(from.take_list<IdVector<CallPathId, CallTree::Node>>());
    }
    const IdVector<CallPathId, CallPathId> renumbered = all.merge(own.nodes());
    for (const LocationId location : partition.locations()) {
        for (CallPathId& path : calls[location].global_paths) {
            path = renumbered[path];
        }
    }
    if (all.size() > most_call_paths) {
        throw Error(fmt::format("the trace has more than {} call paths, which is waitscope's limit",
                                with_separators(most_call_paths)));
    }
    return all;
}

// Calls read(location) for all of them, those of one round in parallel.
void in_rounds(const Partition& partition, const ScanRounds& rounds,
               const std::function<void(LocationId)>& read) {
    const int last = std::accumulate(rounds.begin(), rounds.end(), 0,
                                     [](int a, int b) { return std::max(a, b); });
    for (int round = 0; round <= last; ++round) {
        partition.for_each_location([&](LocationId location) {
            if (rounds[location] == round) {
                read(location);
            }
        });
    }
}

}  // namespace

Scan scan_events(const Partition& partition, const otf2::ArchiveReader& archive,
                 const RegionCatalog& regions, const TimeMaps& corrections, Ledgers& ledgers,
                 ProblemTable& problems) {
    Scan tables(partition);
    ByLocation<LocalLedger> local_ledgers(partition);
    ByLocation<Forks> forks(partition);
    Table<LooseEnd> loose_ends(partition);
    const ScanRounds rounds = plan_rounds(partition);
    const ScanSetting setting{regions, rounds, tables, forks, loose_ends};

    ByteProgress progress(archive, partition);
    tbb::enumerable_thread_specific<otf2::ChunkBuffer> buffers;
    in_rounds(partition, rounds, [&](LocationId location) {
        const ScanContext context{partition,
                                  location,
                                  tables.calls[location],
                                  tables.locations[location],
                                  local_ledgers[location],
                                  problems[location]};
        const TimeMap& correction = corrections[location];
        LocationScanner scanner(context, setting,
                                correction.changes_anything() ? &correction : nullptr,
                                [&](size_t bytes) { progress.add(bytes); });
        context.facts.events =
            archive.read_events(location, scanner, buffers.local(), context.problems);
    });

    tables.point_to_point =
        join_loose_ends(partition, std::move(tables.point_to_point), loose_ends, problems);
    tables.calls.tree = unify_paths(partition, tables.calls);
    partition.for_each_location([&](LocationId location) {
        local_ledgers[location].for_each([&](MetricId metric, LocalPathId path, double amount) {
            ledgers[location].charge(metric, tables.calls[location].global_paths[path], amount);
        });
    });
    return tables;
}

}  // namespace waitscope::analysis
