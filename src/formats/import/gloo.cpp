// Kineto has a "c10d::" call on the thread that asks for a collective, and a "gloo:" call on the
// one that runs it. It names no group, so the k-th of one name is taken for the same on all ranks.

#include "formats/import/gloo.h"

#include <algorithm>
#include <map>

namespace waitscope::formats {
namespace {

using Calls = std::vector<Capture::Call>;

std::map<ProcessNumber, Calls> by_process(const Capture& capture, Calls calls) {
    std::ranges::stable_sort(calls, {}, &Capture::Call::start);
    std::map<ProcessNumber, Calls> sorted;
    for (const Capture::Call& call : calls) {
        sorted[capture.threads[call.thread].process].push_back(call);
    }
    return sorted;
}

// The regions of which some process has more calls than another.
std::set<uint32_t> uneven_regions(const std::map<ProcessNumber, Calls>& runs) {
    std::map<uint32_t, std::map<ProcessNumber, size_t>> counts;
    for (const auto& [process, calls] : runs) {
        for (const Capture::Call& call : calls) {
            ++counts[call.region][process];
        }
    }
    std::set<uint32_t> uneven;
    for (const auto& [region, of_processes] : counts) {
        const size_t first = of_processes.begin()->second;
        if (std::ranges::any_of(of_processes,
                                [&](const auto& entry) { return entry.second != first; })) {
            uneven.insert(region);
        }
    }
    return uneven;
}

}  // namespace

// gloo takes its work in order. One request may make several collectives.
IdVector<ThreadNumber, std::vector<GlooCollective>> match_gloo_collectives(Capture& capture) {
    IdVector<ThreadNumber, std::vector<GlooCollective>> collectives(capture.threads.size());
    std::map<ProcessNumber, Calls> all_requests = by_process(capture, capture.gloo_requests);
    const std::map<ProcessNumber, Calls> all_runs = by_process(capture, capture.gloo_runs);
    const std::set<uint32_t> uneven = uneven_regions(all_runs);
    for (const auto& [process, runs] : all_runs) {
        const Calls& requests = all_requests[process];
        std::map<uint32_t, uint32_t> counts;
        size_t taken = 0;
        for (const Capture::Call& run : runs) {
            taken += taken < requests.size() && requests[taken].start <= run.start ? 1 : 0;
            const uint64_t key = uint64_t{++counts[run.region]} << 32 | run.region;
            if (taken > 0 && !uneven.contains(run.region)) {
                const Capture::Call& request = requests[taken - 1];
                collectives[request.thread].push_back({request.start, run.end, key});
            }
        }
    }
    for (const uint32_t region : uneven) {
        capture.notes.insert("waits for " + capture.regions[region].name +
                             " cannot be seen, since the ranks have different numbers of it");
    }
    if (all_runs.size() == 1) {
        capture.notes.insert(
            "waits for gloo's collectives can be seen only with the files of all ranks");
    }
    return collectives;
}

}  // namespace waitscope::formats
