#include "analysis/partition.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <tbb/parallel_invoke.h>
#include <algorithm>
#include <numeric>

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

}  // namespace

// A process goes to the partition in whose share of all bytes its middle falls.
std::vector<IdRange<ProcessId>> share_out(const otf2::ArchiveReader& archive, uint32_t partitions) {
    const IdVector<ProcessId, uint64_t> weights = bytes_per_process(archive);
    const auto total = static_cast<double>(std::accumulate(weights.begin(), weights.end(), 1UL));
    std::vector<ProcessId> ends;
    double before = 0;
    for (const ProcessId process : weights.ids()) {
        const auto weight = static_cast<double>(weights[process]);
        const auto owner = static_cast<size_t>((before + weight / 2) / total * partitions);
        ends.resize(std::min<size_t>(owner, partitions - 1), process);
        before += weight;
    }
    ends.resize(partitions, weights.next_id());
    std::vector<IdRange<ProcessId>> shares;
    shares.reserve(ends.size());
    for (const ProcessId end : ends) {
        shares.push_back({shares.empty() ? ProcessId{} : shares.back().last, end});
    }
    return shares;
}

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
    tbb::parallel_for(size_t{0}, count, work);
}

Partition::Partition(const otf2::ArchiveReader& archive, const Options& options,
                     exchange::Exchange& exchange, store::Store& store)
    : definitions_(archive.definitions()),
      options_(options),
      exchange_(exchange),
      store_(store),
      shares_(share_out(archive, exchange.size())),
      processes_(shares_[exchange.self()]) {
    if (processes_.size() > 0) {
        locations_ = {locations_of(processes_.first).first,
                      locations_of(processes_[processes_.size() - 1]).last};
    }
}

uint32_t Partition::owner_of(ProcessId process) const {
    const auto share = std::ranges::upper_bound(shares_, process, {}, &IdRange<ProcessId>::last);
    return static_cast<uint32_t>(share - shares_.begin());
}

void Partition::for_each_location(const std::function<void(LocationId)>& work) const {
    parallel_for(locations_.size(), [&](size_t index) { work(locations_[index]); });
}

void Partition::for_each_process(const std::function<void(ProcessId)>& work) const {
    parallel_for(processes_.size(), [&](size_t index) { work(processes_[index]); });
}

void Partition::side_by_side(const std::function<void()>& first,
                             const std::function<void()>& second) const {
    if (exchange_.size() == 1) {
        tbb::parallel_invoke(first, second);
    } else {
        first();
        second();
    }
}

std::string Partition::name_of(LocationId id) const {
    const trace::Location& location = definitions_.locations[id];
    if (location.thread == 0) {
        return fmt::format("rank {}", raw(location.process));
    }
    if (is_stream(id)) {
        return fmt::format("rank {}'s {}", raw(location.process), location.name);
    }
    return fmt::format("rank {} thread {}", raw(location.process), location.thread);
}

}  // namespace waitscope::analysis
