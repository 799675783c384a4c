#include "analysis/scan/scan.h"

#include <tbb/enumerable_thread_specific.h>

#include <atomic>

#include "analysis/scan/location_scanner.h"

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
    tbb::enumerable_thread_specific<otf2::ChunkBuffer> buffers;
    partition.for_each_timeline([&](Timeline& timeline) {
        LocationScanner scanner(partition, regions, timeline,
                                archive.event_bytes(timeline.location), report);
        timeline.events =
            archive.read_events(timeline.location, scanner, buffers.local(), timeline.problems);
        scanner.finish();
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
