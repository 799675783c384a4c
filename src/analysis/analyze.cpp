#include "analysis/analyze.h"

#include <fmt/core.h>
#include <malloc.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include "analysis/causes/delay_costs.h"
#include "analysis/causes/impact.h"
#include "analysis/clocks/correction.h"
#include "analysis/findings/findings.h"
#include "analysis/match/collectives.h"
#include "analysis/match/devices.h"
#include "analysis/match/messages.h"
#include "analysis/match/one_sided.h"
#include "analysis/match/threads.h"
#include "analysis/scan/scan.h"
#include "analysis/summary/efficiency.h"
#include "analysis/summary/gather.h"
#include "analysis/summary/hang.h"
#include "analysis/summary/imbalance.h"
#include "analysis/summary/keep_details.h"
#include "analysis/summary/statistics.h"
#include "base/error.h"
#include "base/sort_runs.h"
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

// The trace as far as matching takes it, which is as far as it takes to judge its clocks.
struct Matched {
    Matched(const otf2::ArchiveReader& archive, const RegionCatalog& regions,
            const Options& options, exchange::Exchange& exchange, const TimeMaps& corrections)
        : partition(archive.definitions(), options, exchange, bytes_per_process(archive)),
          dependencies(partition) {
        scan(archive, regions, corrections, partition);
        tree = unify_paths(partition);
        match_messages(partition, dependencies);
        subsets = match_collectives(partition, dependencies);
        partition.report_progress(0.75);
    }

    Partition partition;
    Dependencies dependencies;
    CallTree tree;
    Subsets subsets;
};

std::unique_ptr<Matched> match_on_sound_clocks(const otf2::ArchiveReader& archive,
                                               const RegionCatalog& regions, const Options& options,
                                               exchange::Exchange& exchange, ClockFacts& clocks) {
    auto matched = std::make_unique<Matched>(archive, regions, options, exchange, TimeMaps());
    clocks.violations = clocks.remaining = count_violations(matched->partition);
    if (options.clock_correction == ClockCorrection::Auto &&
        needs_correction(matched->partition, clocks.violations)) {
        const TimeMaps corrections = correct_clocks(matched->partition, clocks);
        if (clocks.largest_shift > 0) {
            matched.reset();
            matched = std::make_unique<Matched>(archive, regions, options, exchange, corrections);
            clocks.remaining = count_violations(matched->partition);
        }
    }
    return matched;
}

// Of two waits at one point, the one that Scalasca does not know ends later.
void sort_waits(Timeline& timeline) {
    const auto in_order = [](const Wait& a, const Wait& b) {
        const auto tie_break = [](const Wait& wait) {
            return std::tuple(profile::spec_of(wait.metric).relation, wait.metric, wait.duration,
                              wait.cause.location, wait.cause.point.order);
        };
        return a.point.order != b.point.order ? a.point.order < b.point.order
                                              : tie_break(a) < tie_break(b);
    };
    sort_runs(timeline.waits, in_order);
    timeline.fit_waits(0);
    std::sort(timeline.origins.begin(), timeline.origins.end(),
              [](const Origin& a, const Origin& b) { return a.point.order < b.point.order; });
}

void find_remaining_waits(Matched& matched) {
    Partition& partition = matched.partition;
    partition.for_each_timeline([](Timeline& timeline) {
        timeline.sends = std::vector<Send>();
        timeline.receives = std::vector<Receive>();
        timeline.collectives = std::vector<Collective>();
    });
    settle_dependencies(partition, matched.dependencies);
    match_one_sided(partition);
    match_threads(partition);
    if (partition.finds_all() && !partition.is_summary()) {
        match_devices(partition);
        match_device_collectives(partition);
    }
    partition.for_each_timeline(sort_waits);
}

void release_calls_and_waits(Partition& partition) {
    partition.for_each_timeline([](Timeline& timeline) {
        timeline.calls = IdVector<CallId, Call>();
        timeline.waits = std::vector<Wait>();
    });
    malloc_trim(0);  // The large lists to come cannot use the holes that small ones have left.
}

Tally find_causes(Matched& matched, const RegionCatalog& regions, Result& result) {
    Partition& partition = matched.partition;
    const size_t paths = matched.tree.size();
    if (!partition.finds_all()) {
        partition.for_each_timeline([](Timeline& timeline) {
            std::erase_if(timeline.waits,
                          [](const Wait& wait) { return scalasca_ignores(wait.metric); });
        });
    }
    const std::vector<CriticalTimes> critical = find_critical_path(partition);
    charge_critical_path(partition, critical, paths);
    result.efficiency = measure_efficiency(partition, critical, measure_device_use(partition));
    partition.for_each_timeline([](Timeline& timeline) { timeline.device = {}; });
    Debts debts(partition, matched.subsets, paths);
    partition.report_progress(0.9);
    const std::vector<std::vector<IdleRange>> idle = charge_idle_threads(partition, debts);
    debts.release_sources();
    const Propagation propagation(partition, debts, idle);
    charge_delay_costs(partition, debts, propagation, paths);
    if (!debts.needs_sources()) {
        release_calls_and_waits(partition);
    }
    return tally_causes(partition, regions, matched.tree, debts, propagation);
}

void add_corrected_violations(const ClockFacts& clocks, trace::Problems& problems) {
    if (clocks.violations > clocks.remaining) {
        const std::string shift =
            fmt::format("corrected by shifts of up to {:.3g} s", clocks.largest_shift);
        problems.add(
            ProblemKind::ClockViolation,
            clocks.remaining == 0 ? shift : fmt::format("all but {} {}", clocks.remaining, shift),
            clocks.violations - clocks.remaining);
    }
}

Result run_passes(const otf2::ArchiveReader& archive, const Options& options,
                  exchange::Exchange& exchange) {
    Result result;
    result.patterns = options.patterns;
    const RegionCatalog regions(archive.definitions());
    const std::unique_ptr<Matched> matched =
        match_on_sound_clocks(archive, regions, options, exchange, result.clocks);
    Partition& partition = matched->partition;
    find_remaining_waits(*matched);
    if (options.keeps_details) {
        assert(exchange.size() == 1);
        keep_waits_and_launches(partition);
    }
    result.statistics = measure_patterns(partition);
    const Tally tally = find_causes(*matched, regions, result);
    charge_imbalance(partition, matched->tree.size());

    trace::Problems problems = archive.problems();
    add_corrected_violations(result.clocks, problems);
    diagnose_hang(partition, regions, matched->tree, problems);
    result.problems = gather_problems(partition, std::move(problems)).list();
    result.run = gather_run_facts(partition);
    for (const uint64_t bytes : bytes_per_process(archive)) {
        result.run.bytes += bytes;
    }
    partition.report_progress(progress_after_causes);
    result.profile = gather_profile(partition, regions, matched->tree);
    if (options.keeps_details) {
        result.details = take_details(partition);
    }
    if (exchange.self() == 0) {
        add_findings(archive.definitions(), tally, result);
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
