#include "analysis/partition.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

namespace waitscope::analysis {
namespace {

// A process goes to the partition in whose share of the total weight its middle falls.
std::vector<ProcessId> split(const IdVector<ProcessId, uint64_t>& weights, uint32_t partitions) {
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
    return ends;
}

}  // namespace

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
    tbb::parallel_for(size_t{0}, count, work);
}

Partition::Partition(const Definitions& definitions, const Options& options,
                     exchange::Exchange& exchange, const IdVector<ProcessId, uint64_t>& weights)
    : definitions_(definitions),
      options_(options),
      exchange_(exchange),
      ends_(split(weights, exchange.size())) {
    const uint32_t self = exchange.self();
    processes_ = {self == 0 ? ProcessId{} : ends_[self - 1], ends_[self]};
    if (processes_.size() > 0) {
        locations_ = {locations_of(processes_.first).first,
                      locations_of(processes_[processes_.size() - 1]).last};
    }
    timelines_.resize(locations_.size());
    for (const LocationId location : locations_) {
        (*this)[location].location = location;
    }
}

uint32_t Partition::owner_of(ProcessId process) const {
    const auto end = std::upper_bound(ends_.begin(), ends_.end(), process);
    return static_cast<uint32_t>(end - ends_.begin());
}

void Partition::for_each_timeline(const std::function<void(Timeline&)>& work) {
    parallel_for(timelines_.size(), [&](size_t index) { work(timelines_[index]); });
}

void Partition::for_each_process(const std::function<void(ProcessId)>& work) const {
    parallel_for(processes_.size(), [&](size_t index) { work(processes_[index]); });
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
