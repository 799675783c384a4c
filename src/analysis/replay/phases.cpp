#include "analysis/replay/phases.h"

#include <numeric>

namespace waitscope::analysis {
namespace {

struct PathCount {
    CallPathId path;
    uint64_t calls;
    Ticks time;
};

// Calls visit(id, call) for the calls whose local paths are wanted.
template <class Visit>
void for_each_call(const CallTable& calls, const std::vector<uint8_t>& is_wanted, Visit&& visit) {
    for (size_t index = 0; index < calls.synchronising.size(); ++index) {
        const Call& call = calls.synchronising.row(index);
        if (is_wanted[raw(call.path)] != 0 &&
            (call.leave > call.enter || index == 0 ||
             !calls.is_instant_in_previous(id_at<CallId>(index)))) {
            visit(id_at<CallId>(index), call);
        }
    }
}

// Ascending by path.
std::vector<PathCount> count_calls(const CallTable& calls, CallFilter counts) {
    std::vector<uint8_t> is_wanted;
    for (const LocalPath& path : calls.paths) {
        is_wanted.push_back(counts(path.traits) ? 1 : 0);
    }
    IdVector<LocalPathId, uint64_t> numbers(calls.paths.size());
    for_each_call(calls, is_wanted, [&](CallId /*id*/, const Call& call) { ++numbers[call.path]; });
    std::vector<PathCount> found;
    for (const LocalPathId path : calls.paths.ids()) {
        if (numbers[path] > 0) {
            found.push_back({calls.global_paths[path], numbers[path], calls.paths[path].time});
        }
    }
    std::ranges::sort(found, {}, &PathCount::path);
    return found;
}

// Their times are those of all peers.
std::vector<PathCount> common_calls(const Calls& calls, const Peers& peers, CallFilter counts) {
    std::vector<std::vector<PathCount>> own(peers.own.size());
    parallel_for(own.size(),
                 [&](size_t peer) { own[peer] = count_calls(calls[peers.own[peer]], counts); });
    const std::vector<PathCount> first =
        peers.exchange.join(has_first_peer(peers) ? own.front() : std::vector<PathCount>());
    std::vector<uint32_t> differences(first.size());
    std::vector<Ticks> times(first.size());
    for (const std::vector<PathCount>& other : own) {
        for (size_t index = 0; index < first.size(); ++index) {
            const auto same =
                std::ranges::lower_bound(other, first[index].path, {}, &PathCount::path);
            const bool agrees = same != other.end() && same->path == first[index].path &&
                                same->calls == first[index].calls;
            differences[index] += agrees ? 0 : 1;
            times[index] += agrees ? same->time : 0;
        }
    }
    differences = peers.exchange.sum_each(std::move(differences));
    times = peers.exchange.sum_each(std::move(times));
    std::vector<PathCount> common;
    for (size_t index = 0; index < first.size(); ++index) {
        if (differences[index] == 0) {
            common.push_back({first[index].path, first[index].calls, times[index]});
        }
    }
    return common;
}

// `paths` must ascend.
std::vector<uint8_t> as_flags(const CallTable& calls, const std::vector<CallPathId>& paths) {
    std::vector<uint8_t> is_wanted;
    for (const CallPathId path : calls.global_paths) {
        is_wanted.push_back(std::ranges::binary_search(paths, path) ? 1 : 0);
    }
    return is_wanted;
}

Phases phases_at(const Partition& partition, const Calls& calls, const Peers& peers,
                 const std::vector<PathCount>& chosen) {
    Phases phases;
    for (const PathCount& each : chosen) {
        phases.paths.push_back(each.path);
        phases.count += each.calls;
    }
    std::ranges::sort(phases.paths);
    while (phases.ends.size() < peers.own.size()) {
        phases.ends.emplace_back(partition.store());
    }
    parallel_for(peers.own.size(), [&](size_t peer) {
        const CallTable& table = calls[peers.own[peer]];
        for_each_call(table, as_flags(table, phases.paths), [&](CallId id, const Call& call) {
            phases.ends[peer].push_back({call.enter, id, call.path});
        });
    });
    return phases;
}

// Whether all peers make the calls of `paths`, which are some of those of `phases`, in one order.
bool are_in_order(const Calls& calls, const Peers& peers, const Phases& phases,
                  std::vector<CallPathId> paths) {
    constexpr uint64_t fnv_prime = 0x100000001b3;
    std::ranges::sort(paths);
    std::vector<uint64_t> hashes(peers.own.size());
    parallel_for(hashes.size(), [&](size_t peer) {
        const CallTable& table = calls[peers.own[peer]];
        const std::vector<uint8_t> is_wanted = as_flags(table, paths);
        uint64_t hash = 0;
        for (const PhaseEnd& end : phases.ends[peer]) {
            if (is_wanted[raw(end.path)] != 0) {
                hash = (hash ^ (raw(table.global_paths[end.path]) + 1)) * fnv_prime;
            }
        }
        hashes[peer] = hash;
    });
    hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
    hashes = peers.exchange.join(hashes);
    return std::ranges::adjacent_find(hashes, std::not_equal_to<>()) == hashes.end();
}

}  // namespace

// If one peer sends where another receives, their calls are in different orders. Then the call
// paths with most time are taken first, and each further one only if it keeps the order.
Phases find_phases(const Partition& partition, const Calls& calls, const Peers& peers,
                   CallFilter counts) {
    constexpr size_t most_tries = 16;
    std::vector<PathCount> common = common_calls(calls, peers, counts);
    Phases all = phases_at(partition, calls, peers, common);
    if (are_in_order(calls, peers, all, all.paths)) {
        return all;
    }
    std::ranges::stable_sort(common, std::greater<>(), &PathCount::time);
    common.resize(std::min(common.size(), most_tries));
    std::vector<PathCount> chosen;
    std::vector<CallPathId> paths;
    for (const PathCount& candidate : common) {
        paths.push_back(candidate.path);
        if (are_in_order(calls, peers, all, paths)) {
            chosen.push_back(candidate);
        } else {
            paths.pop_back();
        }
    }
    return phases_at(partition, calls, peers, chosen);
}

bool has_first_peer(const Peers& peers) {
    const std::vector<size_t> sizes = peers.exchange.join(std::vector{peers.own.size()});
    const auto first = std::ranges::find_if(sizes, [](size_t size) { return size > 0; });
    return first - sizes.begin() == peers.exchange.self();
}

Peers ranks_as_peers(const Partition& partition, const Calls& calls,
                     const std::vector<bool>& is_chosen) {
    Peers peers{{}, partition.exchange()};
    for (const ProcessId process : partition.processes()) {
        const IdRange<LocationId> locations = partition.locations_of(process);
        if (partition.takes_part(process) && (is_chosen.empty() || is_chosen[raw(process)]) &&
            locations.size() > 0 && !calls[locations.first].paths.empty()) {
            peers.own.push_back(locations.first);
        }
    }
    return peers;
}

bool blocks_in_mpi(const RegionTraits& call) {
    // A rank that is last need not block for a collective of gloo, but all start it.
    return is_of_gloo(call) ? !call.can_block : call.can_block && is_mpi(call.kind);
}

}  // namespace waitscope::analysis
