#include "analysis/summary/efficiency.h"

#include <algorithm>

namespace waitscope::analysis {
namespace {

struct ThreadTimes {
    bool is_first = false;
    bool lives_throughout = false;  // A Pthread or a worker counts only for as long as it lives.
    double span = 0;
    double useful = 0;
    double in_mpi = 0;
    double in_device_calls = 0;
};

ThreadTimes times_of(const LocationFacts& facts, const CallTable& calls, const Ledger& ledger,
                     bool is_first) {
    ThreadTimes times{is_first, !facts.is_pthread};
    const auto add = [&](const LocalPath& path, Ticks time) {
        if (path.traits.nature == Nature::Pause) {
            times.span -= static_cast<double>(time);
            return;
        }
        times.useful += path.traits.time_metric == "comp"_metric ? static_cast<double>(time) : 0;
        const bool is_edge =
            path.traits.kind == CallKind::Init || path.traits.kind == CallKind::Finalize;
        times.in_mpi += is_mpi(path.traits.kind) && !is_edge ? static_cast<double>(time) : 0;
        times.in_device_calls += is_device_call(path.traits.kind) ? static_cast<double>(time) : 0;
    };
    for (const LocalPathId id : calls.paths.ids()) {
        const LocalPath& path = calls.paths[id];
        add(path, path.time);
        times.useful -= management_time(calls, id, ledger);
    }
    const auto leave_out = [&](CallInterval interval) {
        calls.for_each_time(interval,
                            [&](LocalPathId path, Ticks time) { add(calls.paths[path], -time); });
    };
    if (facts.working.from != none<CallId>) {
        leave_out({none<CallId>, facts.working.from});
    }
    if (facts.working.to != none<CallId>) {
        leave_out({facts.working.to, none<CallId>});
    }
    times.span = std::max(0.0, times.span + static_cast<double>(working_ticks(facts, calls)));
    return times;
}

double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 1;
}

struct Totals {
    void add(const ThreadTimes& thread, double span) {
        threads += thread.lives_throughout ? 1 : std::min(1.0, thread.span / span);
        useful += std::clamp(thread.useful, 0.0, span);
        most_useful = std::max(most_useful, thread.useful);

        in_device_calls += thread.in_device_calls;
        if (thread.is_first) {
            processes += 1;
            outside_mpi += thread.span - thread.in_mpi;
            most_outside_mpi = std::max(most_outside_mpi, thread.span - thread.in_mpi);
            uses_mpi = uses_mpi || thread.in_mpi > 0;
        }
    }

    double threads = 0;
    double useful = 0;
    double most_useful = 0;
    double processes = 0;
    double outside_mpi = 0;
    double most_outside_mpi = 0;

    double in_device_calls = 0;
    bool uses_mpi = false;
};

}  // namespace

Factors factors_of(double mean, double most, double span) {
    const double communication = std::clamp(std::max(most, mean) / span, 0.0, 1.0);
    const double parallel = std::clamp(mean / span, 0.0, 1.0);
    return {parallel, communication > 0 ? parallel / communication : 1, communication};
}

Efficiency measure_efficiency(const Partition& partition, const Locations& locations,
                              const Calls& calls, const Ledgers& ledgers,

                              const std::vector<DeviceUse>& devices) {
    std::vector<ThreadTimes> threads;
    const Definitions& definitions = partition.definitions();
    for (const LocationId location : partition.locations()) {
        if (partition.takes_part(partition.process_of(location)) && partition.is_thread(location) &&
            !calls[location].paths.empty() && !locations[location].is_service) {
            threads.push_back(times_of(locations[location], calls[location], ledgers[location],
                                       definitions.locations[location].thread == 0));
            if (definitions.processes[partition.process_of(location)].parent != none<ProcessId>) {
                threads.back().lives_throughout = false;
            }
        }
    }
    threads = partition.exchange().collect(std::move(threads));
    double span = 0;
    for (const ThreadTimes& thread : threads) {
        span = thread.is_first ? std::max(span, thread.span) : span;
    }
    Efficiency efficiency;
    if (!devices.empty()) {
        efficiency.devices = device_factors(devices, span);
    }
    if (span == 0) {
        return efficiency;
    }
    Totals totals;
    for (const ThreadTimes& thread : threads) {
        totals.add(thread, span);
    }
    efficiency.seconds = partition.definitions().seconds(span);
    efficiency.overall = factors_of(totals.useful / totals.threads, totals.most_useful, span);
    const Factors& overall = efficiency.overall;
    if (efficiency.devices) {
        efficiency.devices->offload = ratio(totals.useful, totals.useful + totals.in_device_calls);
    }
    if (totals.uses_mpi && (totals.threads > totals.processes || !devices.empty())) {
        const Factors mpi =
            factors_of(totals.outside_mpi / totals.processes, totals.most_outside_mpi, span);
        efficiency.mpi = mpi;
        efficiency.threads = {ratio(overall.parallel, mpi.parallel),
                              ratio(overall.load_balance, mpi.load_balance),
                              ratio(overall.communication, mpi.communication)};
    }
    return efficiency;
}

}  // namespace waitscope::analysis
