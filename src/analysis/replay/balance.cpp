#include "analysis/replay/balance.h"

#include <atomic>
#include <cmath>

#include "exchange/alone.h"

namespace waitscope::analysis {
namespace {

bool is_barrier_of_threads(const RegionTraits& call) {
    return call.kind == CallKind::OmpBarrier || call.time_metric == "pthread_barrier"_metric;
}

using PortionRows = store::Range<Column<Portion>::iterator>;

bool comes_earlier(const Portion& a, const Portion& b) {
    return a.before < b.before;
}

// Calls visit(phase, its portions) for each phase.
template <class Visit>
void for_each_phase(Column<Portion>& portions, const Column<PhaseEnd>& ends, Visit&& visit) {
    auto first = portions.begin();
    for (size_t phase = 0; phase <= ends.size(); ++phase) {
        const Ticks end = phase < ends.size() ? ends[phase].time : INT64_MAX;
        auto last = first;
        while (last != portions.end() && last->end <= end) {
            ++last;
        }
        visit(phase, PortionRows{std::exchange(first, last), last});
    }
}

// In slices, so that little of it is in memory at once.
void sum_over_partitions(exchange::Exchange& exchange, Column<Ticks>& sums) {
    for (size_t first = 0; first < sums.size() && exchange.size() > 1;) {
        const std::span<const Ticks> own = sums.contiguous(first, sums.size());
        for (const Ticks sum : exchange.sum_each(std::vector(own.begin(), own.end()))) {
            sums[first++] = sum;
        }
    }
}

// A phase in which the thread has no portion gets one at its end, if the thread is to take work on.
void rescale(Column<Portion>& portions, const Column<PhaseEnd>& ends, const Column<Ticks>& own,
             const Column<Ticks>& sums, double sharers, bool takes_new_work) {
    Column<Portion> added(portions.store());
    for_each_phase(portions, ends, [&](size_t phase, PortionRows rows) {
        const double mean = static_cast<double>(sums[phase]) / sharers;
        const double factor = own[phase] > 0 ? mean / static_cast<double>(own[phase]) : 1;
        for (Portion& row : rows) {
            row.ticks *= factor;
        }
        if (own[phase] == 0 && mean > 0 && takes_new_work) {
            const PhaseEnd end =
                phase < ends.size() ? ends[phase] : PhaseEnd{INT64_MAX, none<CallId>};
            added.push_back({end.time, end.call, 0, mean});
        }
    });
    if (!added.empty()) {
        portions.append(added);
        store::sort(portions, comes_earlier);
    }
}

}  // namespace

Balancer::Balancer(const Partition& partition, const Calls& calls,
                   IdVector<CallPathId, double> weights, std::vector<bool> is_rank_chosen)
    : partition_(partition),
      calls_(calls),
      weights_(std::move(weights)),
      is_rank_chosen_(std::move(is_rank_chosen)),
      portions_(partition) {
    partition.for_each_location([&](LocationId location) {
        if (is_chosen(partition.process_of(location))) {
            portions_[location] = find_portions(partition, calls[location], weights_);
        }
    });
}

// One that has none of the work can take some on only if it waits where the phases end. A master
// that waits for its workers' messages does not.
bool Balancer::keeps_step(LocationId location, const Phases& phases, CallFilter counts) const {
    const CallTable& calls = calls_[location];
    Ticks at_ends = 0;
    Ticks elsewhere = 0;
    for (const LocalPathId id : calls.paths.ids()) {
        const LocalPath& path = calls.paths[id];
        if (path.traits.kind == CallKind::Init) {
            continue;
        }
        if (is_of_gloo(path.traits) ||
            std::ranges::binary_search(phases.paths, calls.global_paths[id])) {
            at_ends += path.time;
        } else if (counts(path.traits)) {
            elsewhere += path.time;
        }
    }
    return at_ends > elsewhere;
}

// Sums are in whole ticks, so that they do not depend on their order.
Unevenness Balancer::share(const std::vector<Sharer>& sharers, size_t phases,
                           exchange::Exchange& exchange) {
    std::vector<Column<Ticks>> own;
    while (own.size() < sharers.size()) {
        own.emplace_back(partition_.store());
    }
    parallel_for(sharers.size(), [&](size_t index) {
        own[index].grow_to(phases);
        for (const LocationId thread : sharers[index].threads) {
            for_each_phase(
                portions_[thread], *sharers[index].ends, [&](size_t phase, PortionRows rows) {
                    double sum = 0;
                    for (const Portion& row : rows) {
                        sum += row.ticks;
                    }
                    own[index][phase] = std::max(own[index][phase], static_cast<Ticks>(sum));
                });
        }
    });
    Column<Ticks> sums(partition_.store());
    sums.grow_to(phases);
    for (const Column<Ticks>& times : own) {
        std::transform(times.begin(), times.end(), sums.begin(), sums.begin(), std::plus<>());
    }
    sum_over_partitions(exchange, sums);
    const auto count = static_cast<Ticks>(exchange.sum(sharers.size()));

    std::atomic<uint64_t> work = 0;
    std::atomic<uint64_t> moved = 0;
    parallel_for(sharers.size(), [&](size_t index) {
        const Sharer& sharer = sharers[index];
        for (const LocationId thread : sharer.threads) {
            rescale(portions_[thread], *sharer.ends, own[index], sums, static_cast<double>(count),
                    thread == sharer.threads.front());
        }
        Ticks own_work = 0;
        double above = 0;
        for (size_t phase = 0; phase < phases; ++phase) {
            own_work += own[index][phase];
            above += std::max(0.0, static_cast<double>(own[index][phase] * count - sums[phase]));
        }
        work += own_work;
        moved += std::llround(above / static_cast<double>(count));
    });
    const Definitions& definitions = partition_.definitions();
    return {static_cast<uint32_t>(count),
            definitions.seconds(static_cast<double>(exchange.sum(work))),
            definitions.seconds(static_cast<double>(exchange.sum(moved)))};
}

// Work outside parallel regions stays with the first thread, since the others are not there.
Unevenness Balancer::among_threads_of(ProcessId process) {
    exchange::Alone alone;
    Peers threads{{}, alone};
    for (const LocationId location : partition_.locations_of(process)) {
        const auto& paths = calls_[location].paths;
        const bool meets_others = std::ranges::any_of(
            paths, [](const LocalPath& path) { return is_barrier_of_threads(path.traits); });
        if (partition_.is_thread(location) && (meets_others || !portions_[location].empty())) {
            threads.own.push_back(location);
        }
    }
    if (threads.own.size() < 2) {
        return {};
    }
    const Phases phases = find_phases(partition_, calls_, threads, is_barrier_of_threads);
    const LocationId first = threads.own.front();
    const Column<Portion> serial = take_serial_portions(first);
    std::vector<Sharer> sharers;
    for (size_t index = 0; index < threads.own.size(); ++index) {
        const LocationId thread = threads.own[index];
        if (!portions_[thread].empty() || keeps_step(thread, phases, is_barrier_of_threads)) {
            sharers.push_back({{thread}, &phases.ends[index]});
        }
    }
    const Unevenness unevenness = share(sharers, phases.count, alone);
    portions_[first].append(serial);
    store::sort(portions_[first], comes_earlier);
    return unevenness;
}

Column<Portion> Balancer::take_serial_portions(LocationId thread) {
    const CallTable& calls = calls_[thread];
    const auto is_omp_barrier = [](const LocalPath& path) {
        return path.traits.kind == CallKind::OmpBarrier;
    };
    Column<Portion> serial(partition_.store());
    if (std::ranges::none_of(calls.paths, is_omp_barrier)) {
        return serial;
    }
    Column<Portion> parallel(partition_.store());
    for (const Portion& portion : portions_[thread]) {
        // The fork is a call of the parallel region's path, but what comes before it is serial.
        const LocalPath* next =
            portion.before == none<CallId> ? nullptr : &calls.paths[calls[portion.before].path];
        const bool is_parallel = next != nullptr && next->parent != none<LocalPathId> &&
                                 calls.paths[next->parent].is_threaded;
        (is_parallel ? parallel : serial).push_back(portion);
    }
    portions_[thread] = std::move(parallel);
    return serial;
}

Unevenness Balancer::among_threads() {
    std::vector<Unevenness> of_processes(partition_.processes().size());
    partition_.for_each_process([&](ProcessId process) {
        if (is_chosen(process)) {
            of_processes[partition_.processes().offset(process)] = among_threads_of(process);
        }
    });
    Unevenness all;
    for (const Unevenness& each : partition_.exchange().join(of_processes)) {
        all = {std::max(all.sharers, each.sharers), all.work + each.work, all.moved + each.moved};
    }
    return all;
}

Unevenness Balancer::among_ranks(const Peers& ranks, const Phases& phases) {
    std::vector<Sharer> sharers;
    for (size_t index = 0; index < ranks.own.size(); ++index) {
        const LocationId first = ranks.own[index];
        Sharer sharer{{first}, &phases.ends[index]};
        for (const LocationId other : partition_.locations_of(partition_.process_of(first))) {
            if (other != first && !portions_[other].empty()) {
                sharer.threads.push_back(other);
            }
        }
        if (sharer.threads.size() > 1 || !portions_[first].empty() ||
            keeps_step(first, phases, blocks_in_mpi)) {
            sharers.push_back(std::move(sharer));
        }
    }
    return share(sharers, phases.count, ranks.exchange);
}

}  // namespace waitscope::analysis
