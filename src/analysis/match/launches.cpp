#include "analysis/match/launches.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace waitscope::analysis {
namespace {

struct LaunchQueue {
    std::vector<const DeviceCall*> calls;
    std::vector<DeviceWork*> work;

    // Without ids, the k-th launch started the k-th piece, but only if there are as many of each.
    void pair_up() {
        if (calls.size() != work.size()) {
            return;
        }
        std::stable_sort(calls.begin(), calls.end(),
                         [](const auto* a, const auto* b) { return a->enter < b->enter; });
        for (size_t index = 0; index < work.size(); ++index) {
            work[index]->launch = calls[index]->enter <= work[index]->end ? calls[index] : nullptr;
        }
    }
};

void keep_last(const DeviceWork*& kept, const DeviceWork* work) {
    kept = kept == nullptr || (work != nullptr && work->end >= kept->end) ? work : kept;
}

bool launches(const DeviceCall& call, bool copies) {
    const bool is_copy = call.kind == CallKind::CopyLaunch || call.kind == CallKind::BlockingCopy;
    return !call.is_nested && (copies ? is_copy : call.kind == CallKind::KernelLaunch);
}

}  // namespace

Launches::Launches(Partition& partition, ProcessId process)
    : tick_rate_(1 / partition.definitions().seconds(1)) {
    for (const LocationId location : partition.locations_of(process)) {
        for (const DeviceCall& call : partition[location].device.calls) {
            calls_.push_back(&call);
        }
        for (DeviceWork& work : partition[location].device.work) {
            by_start_.push_back(&work);
        }
    }
    std::stable_sort(calls_.begin(), calls_.end(), [](const auto* a, const auto* b) {
        return std::tie(a->id, a->enter) < std::tie(b->id, b->enter);
    });
    order_work();
    if (std::any_of(by_start_.begin(), by_start_.end(), [](auto* work) { return work->id != 0; })) {
        pair_by_id();
    } else {
        pair_by_order(false);
        pair_by_order(true);
    }
    for (const DeviceWork* work : by_start_) {
        if (work->launch != nullptr) {
            keep_last(own_work_[work->launch], work);
        }
    }
    for (const LocationId location : partition.locations_of(process)) {
        follow_links(partition[location].device);
    }
    note_what_lacks(partition, process);
}

void Launches::order_work() {
    std::stable_sort(by_start_.begin(), by_start_.end(),
                     [](const auto* a, const auto* b) { return a->start < b->start; });
    by_end_.assign(by_start_.begin(), by_start_.end());
    std::stable_sort(by_end_.begin(), by_end_.end(),
                     [](const auto* a, const auto* b) { return a->end < b->end; });
    earliest_start_.resize(by_end_.size() + 1, INT64_MAX);
    for (size_t index = by_end_.size(); index-- > 0;) {
        earliest_start_[index] = std::min(earliest_start_[index + 1], by_end_[index]->start);
    }
}

size_t Launches::ending_after(Ticks time) const {
    return std::partition_point(by_end_.begin(), by_end_.end(),
                                [&](const DeviceWork* work) { return work->end <= time; }) -
           by_end_.begin();
}

// An id may come again, when a counter wraps or calls nest. The latest one by that time is meant.
const DeviceCall* Launches::call_with(uint64_t id, Ticks by) const {
    const auto next = std::partition_point(calls_.begin(), calls_.end(), [&](const auto* call) {
        return std::tie(call->id, call->enter) <= std::tie(id, by);
    });
    if (id != 0 && next != calls_.begin() && next[-1]->id == id) {
        return next[-1];
    }
    return id != 0 && next != calls_.end() && (*next)->id == id ? *next : nullptr;
}

void Launches::pair_by_id() {
    for (DeviceWork* work : by_start_) {
        work->launch = call_with(work->id, work->start);
    }
}

void Launches::pair_by_order(bool copies) {
    const bool knows_streams = std::none_of(calls_.begin(), calls_.end(), [&](const auto* call) {
        return launches(*call, copies) && call->stream == none<LocationId>;
    });
    std::map<LocationId, LaunchQueue> queues;
    for (const DeviceCall* call : calls_) {
        if (launches(*call, copies)) {
            queues[knows_streams ? call->stream : none<LocationId>].calls.push_back(call);
        }
    }
    for (DeviceWork* work : by_start_) {
        if (work->is_copy() == copies) {
            queues[knows_streams ? work->place.location : none<LocationId>].work.push_back(work);
        }
    }
    for (auto& [stream, queue] : queues) {
        queue.pair_up();
    }
}

void Launches::follow_links(const DeviceActivity& activity) {
    const auto work_with = [&](uint64_t id, Ticks by) {
        const DeviceCall* launch = call_with(id, by);
        return launch == nullptr ? nullptr : own_work(*launch);
    };
    for (const auto& [kind, index, other] : activity.links) {
        if (kind == DeviceLink::Kind::CallAwaits) {
            const DeviceCall& call = activity.calls[index];
            keep_last(awaited_[&call], work_with(other, call.enter));
            continue;
        }
        const DeviceWork& work = activity.work[index];
        if (kind == DeviceLink::Kind::WorkAwaits) {
            keep_last(awaited_[&work], work_with(other, work.start));
        } else if (const DeviceCall* call = call_with(other, work.end);
                   call != nullptr && call->kind == CallKind::DeviceSync) {
            keep_last(awaited_[call], &work);
        }
    }
}

// Work that was launched before a profile began lacks its launch too, so a few do not count.
void Launches::note_what_lacks(Partition& partition, ProcessId process) const {
    const LocationId first = partition.locations_of(process).first;
    const auto orphans = static_cast<size_t>(std::count_if(
        by_start_.begin(), by_start_.end(),
        [](const DeviceWork* work) { return work->launch == nullptr && !work->is_copy(); }));
    const auto kernel_launches = std::count_if(
        calls_.begin(), calls_.end(), [](const auto* call) { return launches(*call, false); });
    if (4 * orphans > by_start_.size()) {
        partition[first].problems.add(
            ProblemKind::MissingRecords,
            "nothing tells which call launched the kernels of " + partition.name_of(first),
            orphans);
    } else if (by_start_.empty()) {
        partition[first].problems.add(
            ProblemKind::MissingRecords,
            partition.name_of(first) + " launches kernels, and has no stream with any",
            kernel_launches);
    }
}

}  // namespace waitscope::analysis
