#include "analysis/scan/scan.h"

#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>

#include <atomic>

#include "analysis/scan/location_scanner.h"
#include "analysis/scan/record_growth.h"
#include "base/error.h"
#include "base/text.h"

namespace waitscope::analysis {

namespace {

struct Workspace {
    otf2::ChunkBuffer chunk;
    Records spare;
};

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

void scan_location(const otf2::ArchiveReader& archive, const ScanSetting& setting,
                   Timeline& timeline, Workspace& workspace, ByteProgress& progress) {
    RecordGrowth growth(timeline, workspace.spare, archive.event_bytes(timeline.location));
    LocationScanner scanner(setting, timeline, [&](size_t bytes) {
        growth.after_chunk(bytes);
        progress.add(bytes);
    });
    timeline.events =
        archive.read_events(timeline.location, scanner, workspace.chunk, timeline.problems);
    scanner.finish();
    if (setting.correction != nullptr && setting.partition.options().keeps_details) {
        timeline.details.correction = *setting.correction;
    }
    growth.finish();
}

}  // namespace

void scan(const otf2::ArchiveReader& archive, const RegionCatalog& regions,
          const TimeMaps& corrections, Partition& partition) {
    ByteProgress progress(archive, partition);
    tbb::enumerable_thread_specific<Workspace> workspaces;
    const ScanRounds rounds = plan_rounds(partition);
    const uint8_t last_round = rounds.empty() ? 0 : *std::max_element(rounds.begin(), rounds.end());
    for (uint8_t round = 0; round <= last_round; ++round) {
        parallel_for(rounds.size(), [&](size_t index) {
            if (rounds[index] == round) {
                const bool corrects = !corrections.empty() && corrections[index].changes_anything();
                const ScanSetting setting{partition, regions, rounds,
                                          corrects ? &corrections[index] : nullptr};
                scan_location(archive, setting, partition.timelines()[index], workspaces.local(),
                              progress);
            }
        });
    }
    partition.for_each_process([&](ProcessId process) { join_loose_ends(partition, process); });
}

CallTree unify_paths(Partition& partition) {
    CallTree own;
    for (Timeline& timeline : partition.timelines()) {
        timeline.global_paths = own.merge(timeline.paths);
    }
    exchange::Batch batch;
    batch.put_list(own.nodes());
    CallTree all;
    for (exchange::Batch& from : partition.exchange().all_gather(batch)) {
        all.merge(from.take_list<IdVector<CallPathId, CallTree::Node>>());
    }
    const IdVector<CallPathId, CallPathId> renumbered = all.merge(own.nodes());
    for (Timeline& timeline : partition.timelines()) {
        for (CallPathId& path : timeline.global_paths) {
            path = renumbered[path];
        }
        std::exchange(timeline.scanned, {})
            .for_each([&](MetricId metric, LocalPathId path, double amount) {
                timeline.ledger.charge(metric, timeline.global_paths[path], amount);
            });
    }
    if (all.size() > most_call_paths) {
        throw Error(fmt::format("the trace has more than {} call paths, which is waitscope's limit",
                                with_separators(most_call_paths)));
    }
    return all;
}

}  // namespace waitscope::analysis
