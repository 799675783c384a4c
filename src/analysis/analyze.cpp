#include "analysis/analyze.h"

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include "analysis/findings/findings.h"
#include "analysis/gather.h"
#include "analysis/match/collectives.h"
#include "analysis/match/messages.h"
#include "analysis/scan/scan.h"
#include "base/error.h"
#include "exchange/in_process.h"

namespace waitscope::analysis {
namespace {

IdVector<ProcessId, uint64_t> bytes_per_process(const otf2::ArchiveReader& archive) {
    const Definitions& definitions = archive.definitions();
    IdVector<ProcessId, uint64_t> bytes(definitions.processes.size());
    for (const LocationId location : definitions.locations.ids()) {
        bytes[definitions.locations[location].process] += archive.event_bytes(location);
    }
    return bytes;
}

void require_events(const otf2::ArchiveReader& archive, const Result& result) {
    if (result.run.events == 0) {
        const std::string why =
            result.problems.empty() ? "" : ": " + result.problems.front().message();
        throw Error(fmt::format("{} has no events{}", archive.paths().anchor.string(), why));
    }
}

Result run_passes(const otf2::ArchiveReader& archive, const Options& options,
                  exchange::Exchange& exchange) {
    const RegionCatalog regions(archive.definitions());
    Partition partition(archive.definitions(), options, exchange, bytes_per_process(archive));
    scan(archive, regions, partition);
    const CallTree tree = unify_paths(partition);
    match_messages(partition);
    match_collectives(partition);

    Result result;
    result.patterns = options.patterns;
    result.run = gather_run_facts(partition);
    result.profile = gather_profile(partition, regions, tree);
    result.findings = gather_findings(partition, result.profile);
    result.problems = gather_problems(partition, archive.problems()).list();
    if (exchange.self() == 0) {
        require_events(archive, result);
    }
    return result;
}

}  // namespace

Result analyze_partition(const otf2::ArchiveReader& archive, const Options& options,
                         exchange::Exchange& exchange) {
    const int threads =
        options.threads > 0 ? static_cast<int>(options.threads) : tbb::info::default_concurrency();
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    return tbb::task_arena(threads).execute([&] { return run_passes(archive, options, exchange); });
}

Result analyze(const otf2::ArchiveReader& archive, const Options& options, uint32_t partitions) {
    Result whole;
    exchange::run_in_process(partitions, [&](exchange::Exchange& exchange) {
        Result result = analyze_partition(archive, options, exchange);
        if (exchange.self() == 0) {
            whole = std::move(result);
        }
    });
    return whole;
}

}  // namespace waitscope::analysis
