#include "analysis/scan/scan.h"

#include <tbb/enumerable_thread_specific.h>

#include <atomic>

#include "analysis/scan/location_scanner.h"
#include "analysis/scan/record_growth.h"

namespace waitscope::analysis {

void scan(const otf2::ArchiveReader& archive, const RegionCatalog& regions, Partition& partition) {
    uint64_t total_bytes = 1;
    for (const LocationId location : partition.locations()) {
        total_bytes += archive.event_bytes(location);
    }
    std::atomic<uint64_t> bytes_read = 0;
    const auto report = [&](size_t bytes) {
        constexpr double scan_share = 0.7;
        const auto done = static_cast<double>(bytes_read += bytes);
        if (partition.options().progress) {
            partition.options().progress(scan_share * done / static_cast<double>(total_bytes));
        }
    };
    struct Workspace {
        otf2::ChunkBuffer chunk;
        Records spare;
    };
    tbb::enumerable_thread_specific<Workspace> workspaces;
    partition.for_each_timeline([&](Timeline& timeline) {
        Workspace& workspace = workspaces.local();
        RecordGrowth growth(timeline, workspace.spare, archive.event_bytes(timeline.location));
        LocationScanner scanner(partition, regions, timeline, [&](size_t bytes) {
            growth.after_chunk(bytes);
            report(bytes);
        });
        timeline.events =
            archive.read_events(timeline.location, scanner, workspace.chunk, timeline.problems);
        scanner.finish();
        growth.finish();
    });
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
    }
    return all;
}

}  // namespace waitscope::analysis
