#include "analysis/analyze.h"

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <numeric>

#include "analysis/causes/delay_costs.h"
#include "analysis/causes/delays.h"
#include "analysis/causes/impact.h"
#include "analysis/clocks/correction.h"
#include "analysis/findings/findings.h"
#include "analysis/hang/hang.h"
#include "analysis/summary/efficiency.h"
#include "analysis/summary/imbalance.h"
#include "analysis/summary/statistics.h"
#include "base/error.h"
#include "exchange/in_process.h"

namespace waitscope::analysis {
namespace {

void require_events(const otf2::ArchiveReader& archive, const Result& result) {
    if (result.run.events == 0) {
        const std::string why =
            result.problems.empty() ? "" : ": " + result.problems.front().message();
        throw Error(fmt::format("{} has no events{}", archive.paths().anchor.string(), why));
    }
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

// The wait states, with all that was charged and noted on the way to them.
struct Search {
    Search(const Partition& partition, const otf2::ArchiveReader& archive,
           const RegionCatalog& regions, TimeMaps maps)
        : corrections(std::move(maps)),
          ledgers(partition),
          problems(partition),
          states(find_wait_states(partition, archive, regions, corrections, ledgers, problems)) {}

    TimeMaps corrections;
    Ledgers ledgers;
    ProblemTable problems;
    WaitStates states;
};

// Only matching shows whether the clocks disagree. If they do, the search is made again.
Search search_on_sound_clocks(const Partition& partition, const otf2::ArchiveReader& archive,
                              const RegionCatalog& regions, ClockFacts& clocks) {
    std::optional<Search> search(std::in_place, partition, archive, regions, TimeMaps(partition));
    const Scan& scan = search->states.scan;
    clocks.violations = clocks.remaining = count_violations(partition, search->problems);
    if (partition.options().clock_correction == ClockCorrection::Auto &&
        needs_correction(partition, scan.locations, clocks.violations)) {
        TimeMaps corrections = correct_clocks(
            {partition, scan.locations, scan.calls, scan.point_to_point, scan.collectives}, clocks);
        if (clocks.largest_shift > 0) {
            search.emplace(partition, archive, regions, std::move(corrections));
            clocks.remaining = count_violations(partition, search->problems);
        }
    }
    return std::move(*search);
}

// Some tools' global offset is not where their trace begins.
Ticks zero_of(TraceExtent extent) {
    const bool begins_at_offset = extent.first >= 0 && extent.first <= extent.last - extent.first;
    return begins_at_offset ? 0 : extent.first;
}

// Clocks can be corrected only on the whole trace, so a window takes one more search.
TimeMaps clipped(const Partition& partition, TimeMaps maps, Window window, TraceExtent extent) {
    const Definitions& definitions = partition.definitions();
    const double length = definitions.seconds(static_cast<double>(extent.last - zero_of(extent)));
    if (partition.is_summary()) {
        throw WrongCall("--window needs a trace with events, and this is a summary");
    }
    if (window.from >= length) {
        throw WrongCall(fmt::format("--window begins after the trace's end, at {:.6f} s", length));
    }
    const auto ticks = [&](double seconds) {
        return zero_of(extent) +
               std::llround(seconds * static_cast<double>(definitions.ticks_per_second));
    };
    const Clip clip{window.from > 0 ? ticks(window.from) : extent.first - 1,
                    window.to < length ? ticks(window.to) : extent.last + 1};
    for (const LocationId location : partition.locations()) {
        maps[location].clip_to(clip);
    }
    return maps;
}

struct SplitWaits {
    Table<Wait> traced;
    Table<Wait> untraced;
};

SplitWaits split_as_scalasca_does(const Partition& partition, Table<Wait> waits) {
    if (partition.finds_all()) {
        return {std::move(waits), Table<Wait>(partition)};
    }
    SplitWaits split{Table<Wait>(partition), Table<Wait>(partition)};
    partition.for_each_location([&](LocationId location) {
        for (const Wait& wait : waits[location]) {
            (scalasca_ignores(wait.metric) ? split.untraced : split.traced)[location].push_back(
                wait);
        }
    });
    return split;
}

Efficiency weigh_critical_path(const Partition& partition, const Scan& scan,
                               const WaitTables& waits, const Table<CriticalSegment>& path,
                               Ledgers& ledgers) {
    const ByLocation<CriticalTimes> critical =
        sum_critical_path(partition, scan.locations, scan.calls, waits, path);
    charge_critical_path(partition, scan.locations, scan.calls, waits.waits, critical, ledgers);
    const std::vector<DeviceUse> devices =
        measure_device_use(partition, scan.calls, scan.devices.work, ledgers);
    return measure_efficiency(partition, scan.locations, scan.calls, ledgers, devices);
}

LongTermCosts weigh_delays(const DelayTables& tables, const Scan& scan, Ledgers& ledgers) {
    const Table<IdleRange> idle =
        charge_idle_threads(tables.partition, scan.locations, scan.calls,
                            scan.threads.serial_intervals, tables.waits, ledgers);
    LongTermCosts long_term = propagate_costs(tables, idle);
    charge_delay_costs(tables, long_term, ledgers);
    return long_term;
}

void summarise(const Partition& partition, const otf2::ArchiveReader& archive,
               const RegionCatalog& regions, const Search& search, Result& result) {
    const Scan& scan = search.states.scan;
    trace::Problems problems = archive.problems();
    add_corrected_violations(result.clocks, problems);
    result.standstill = diagnose_hang(partition, regions, scan.locations, scan.calls,
                                      search.states.messages.unreceived, problems);
    result.problems = gather_problems(partition, search.problems, std::move(problems)).list();
    drop_problems_of_edges(partition.definitions(), result.problems);
    result.patterns = partition.options().patterns;
    result.run = gather_run_facts(partition, scan.locations, scan.calls);
    result.run.bytes =
        std::accumulate(archive.event_bytes().begin(), archive.event_bytes().end(), uint64_t{0});
    result.profile = gather_profile(partition, regions, scan.calls, search.ledgers);
}

Tables run_passes(const Partition& partition, const otf2::ArchiveReader& archive, Result& result) {
    const RegionCatalog regions(archive.definitions());
    std::optional<Search> latest =
        search_on_sound_clocks(partition, archive, regions, result.clocks);
    const TraceExtent whole_extent =
        extent_of_trace(partition, latest->states.scan.locations, latest->states.scan.calls);
    const Ticks zero = zero_of(whole_extent);
    if (const std::optional<Window>& window = partition.options().window) {
        TimeMaps clipping =
            clipped(partition, std::move(latest->corrections), *window, whole_extent);
        latest.emplace(partition, archive, regions, std::move(clipping));
    }
    Search& search = *latest;
    const Scan& scan = search.states.scan;
    WaitTables& waits = search.states.waits;
    result.statistics = measure_patterns(partition, waits.waits);
    SplitWaits split = split_as_scalasca_does(partition, std::move(waits.waits));
    waits.waits = std::move(split.traced);

    Table<CriticalSegment> path(partition);
    Delays delays(partition);
    partition.side_by_side(
        [&] {
            path =
                find_critical_path(partition, scan.locations, scan.calls, scan.devices.work, waits);
            result.efficiency = weigh_critical_path(partition, scan, waits, path, search.ledgers);
        },
        [&] {
            delays = find_delays(partition, scan.locations, scan.calls, waits,
                                 search.states.members.subsets);
        });
    partition.report_progress(0.9);
    const DelayTables delay_tables{partition, scan.calls, waits.waits, delays};
    const bool makes_findings = partition.options().makes_findings && !partition.is_summary();
    std::optional<LongTermCosts> long_term;
    std::optional<DependencyGraph> graph;
    partition.side_by_side([&] { long_term = weigh_delays(delay_tables, scan, search.ledgers); },
                           [&] {
                               if (makes_findings) {
                                   graph = build_graph(partition, search.states);
                               }
                           });
    charge_imbalance(partition, scan.calls, search.ledgers, search.problems);

    summarise(partition, archive, regions, search, result);
    Column<StepSpan> steps(partition.store());
    if (graph && long_term) {
        add_findings(partition, regions, {scan, *graph, delay_tables, *long_term, search.ledgers},
                     result, steps);
    }
    if (partition.exchange().self() == 0) {
        require_events(archive, result);
    }
    const TraceExtent extent = extent_of_trace(partition, scan.locations, scan.calls);
    return {std::move(search.corrections),
            std::move(search.states),
            std::move(split.untraced),
            std::move(path),
            std::move(delays),
            std::move(steps),
            extent,
            zero};
}

Tables run_on_threads(const Partition& partition, const otf2::ArchiveReader& archive,
                      Result& result) {
    const uint32_t wanted = partition.options().threads;
    const int threads = wanted > 0 ? static_cast<int>(wanted) : tbb::info::default_concurrency();
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    return tbb::task_arena(threads).execute([&] { return run_passes(partition, archive, result); });
}

}  // namespace

Analysis::Analysis(const otf2::ArchiveReader& archive, Options options,
                   exchange::Exchange* exchange)
    : archive_(archive),
      options_(std::move(options)),
      store_(options_.budget),
      partition_(archive, options_, exchange != nullptr ? *exchange : alone_, store_),
      tables_(run_on_threads(partition_, archive, result_)) {}

Result analyze(const otf2::ArchiveReader& archive, const Options& options, uint32_t partitions) {
    Result whole;
    exchange::run_in_process(partitions, [&](exchange::Exchange& exchange) {
        Analysis analysis(archive, options, &exchange);
        if (exchange.self() == 0) {
            whole = analysis.take_result();
        }
    });
    return whole;
}

}  // namespace waitscope::analysis
