#include "analysis/summary/keep_details.h"

#include <algorithm>

namespace waitscope::analysis {
namespace {

// A loop of polls waits in pieces, which are drawn as one.
void keep_waits(Timeline& timeline) {
    std::vector<WaitSpan>& spans = timeline.details.waits;
    spans.reserve(timeline.waits.size());
    for (size_t index = 0; index < timeline.waits.size(); ++index) {
        const Wait& wait = timeline.waits[index];
        if (profile::spec_of(wait.metric).is_wait()) {
            const Ticks start = timeline.start_of(index);
            spans.push_back({start, start + wait.duration, wait.cause.location, wait.path,
                             wait.metric, static_cast<uint32_t>(index)});
        }
    }
    const auto by_start = [](const WaitSpan& a, const WaitSpan& b) { return a.start < b.start; };
    if (!std::is_sorted(spans.begin(), spans.end(), by_start)) {
        std::stable_sort(spans.begin(), spans.end(), by_start);
    }
    for (size_t index = 1; index < spans.size(); ++index) {
        spans[index - 1].end = std::min(spans[index - 1].end, spans[index].start);
    }
}

LaunchEnd end_at(const Partition& partition, const Place& place) {
    const Call& call = partition.call_at(place);
    return {call.enter, place.location, partition[place.location].paths[call.path].region};
}

void keep_launches(const Partition& partition, Timeline& stream) {
    for (const DeviceWork& work : stream.device.work) {
        if (const DeviceCall* call = work.launch) {
            const uint64_t thread = partition.definitions().locations[call->place.location].thread;
            const uint64_t made_up = thread << 32 | (raw(call->place.point.call) + 1);
            stream.details.launches.push_back({end_at(partition, call->place),
                                               end_at(partition, work.place),
                                               work.id != 0 ? work.id : made_up});
        }
    }
}

}  // namespace

void keep_waits_and_launches(Partition& partition) {
    partition.for_each_timeline([&](Timeline& timeline) {
        keep_waits(timeline);
        keep_launches(partition, timeline);
    });
}

Details take_details(Partition& partition) {
    Details details{INT64_MAX, INT64_MIN, {}};
    for (Timeline& timeline : partition.timelines()) {
        if (timeline.last_time != 0 || !timeline.paths.empty()) {
            details.first_time = std::min(details.first_time, timeline.first_time);
            details.last_time = std::max(details.last_time, timeline.last_time);
        }
        details.locations.push_back(std::move(timeline.details));
    }
    if (details.first_time > details.last_time) {
        details.first_time = details.last_time = 0;
    }
    return details;
}

}  // namespace waitscope::analysis
