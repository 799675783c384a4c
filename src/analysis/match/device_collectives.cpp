// The k-th collective kernel of a group is the same operation on all its ranks. Where the trace
// names no group, kernels of one name are taken for one. Either way, the kernels of an operation
// must overlap in time, which they cannot fail to do if they really are one.

#include <algorithm>
#include <map>

#include "analysis/mail.h"
#include "analysis/match/devices.h"

namespace waitscope::analysis {
namespace {

struct KernelPart {
    uint64_t series;
    bool is_named;  // By the trace.
    ProcessId process;
    Ticks start;
    Ticks end;
    Place place;
};

struct KernelOutcome {
    uint32_t series;
    Point point;
    Place last;
    Ticks duration;
    Ticks instance;
};

using Parts = std::span<const KernelPart>;

void post_parts(const Partition& partition, const Timeline& timeline, Mail<KernelPart>& mail) {
    Mail<KernelPart>::Outbox outbox(mail);
    for (const DeviceWork& work : timeline.device.work) {
        if (work.kind == CallKind::CollectiveKernel) {
            const RegionKey region =
                timeline.paths[timeline.calls[work.place.point.call].path].region;
            const uint64_t series = work.group != 0 ? work.group : region.id;
            outbox.post(id_at<LocationId>(series % partition.definitions().locations.size()),
                        {series, work.group != 0, partition.process_of(timeline.location),
                         work.start, work.end, work.place});
        }
    }
}

// Each member's kernels, in order.
std::vector<Parts> by_process(Parts series) {
    std::vector<Parts> members;
    while (!series.empty()) {
        const auto end = std::find_if(series.begin(), series.end(), [&](const KernelPart& part) {
            return part.process != series.front().process;
        });
        members.emplace_back(series.begin(), end);
        series = {end, series.end()};
    }
    return members;
}

const KernelPart& last_to_start(const std::vector<Parts>& members, size_t index) {
    return (*std::max_element(members.begin(), members.end(), [&](Parts a, Parts b) {
        return a[index].start < b[index].start;
    }))[index];
}

// The root of a broadcast may be done before another rank begins, so a named group needs no proof.
bool are_one_series(const std::vector<Parts>& members) {
    const size_t length = members.front().size();
    if (std::any_of(members.begin(), members.end(),
                    [&](Parts own) { return own.size() != length; })) {
        return false;
    }
    for (size_t index = 0; index < length && !members.front().front().is_named; ++index) {
        const Ticks start = last_to_start(members, index).start;
        if (std::any_of(members.begin(), members.end(),
                        [&](Parts own) { return own[index].end < start; })) {
            return false;
        }
    }
    return true;
}

// A kernel that ends before the last one starts has not waited for it.
void post_outcomes(const std::vector<Parts>& members, size_t index,
                   Mail<KernelOutcome>::Outbox& outbox) {
    const KernelPart& last = last_to_start(members, index);
    const auto wait_of = [&](Parts own) {
        return own[index].end < last.start ? 0 : last.start - own[index].start;
    };
    const Parts* longest = &members.front();
    Ticks total = 0;
    for (const Parts& own : members) {
        total += wait_of(own);
        longest = wait_of(own) > wait_of(*longest) ? &own : longest;
    }
    for (const Parts& own : members) {
        outbox.post(own[index].place.location,
                    {static_cast<uint32_t>(last.series), own[index].place.point, last.place,
                     wait_of(own), &own == longest ? total : 0});
    }
}

void match_series(const Partition& partition, Timeline& owner, Parts series,
                  Mail<KernelOutcome>::Outbox& outbox) {
    const std::vector<Parts> members = by_process(series);
    if (members.size() > 1 && are_one_series(members)) {
        for (size_t index = 0; index < members.front().size(); ++index) {
            post_outcomes(members, index, outbox);
        }
    } else if (members.size() > 1 || !series.front().is_named) {
        owner.problems.add(ProblemKind::MissingRecords,
                           "nothing tells which kernels of other ranks belong to the collective "
                           "kernels of " +
                               partition.name_of(series.front().place.location),
                           series.size());
    }
}

void apply_outcome(Timeline& timeline, const KernelOutcome& outcome) {
    const Call& call = timeline.calls[outcome.point.call];
    timeline.sync_points.push_back({outcome.point,
                                    {Partners::Kind::Kernels, outcome.series},
                                    call.leave - call.enter - outcome.duration});
    if (outcome.duration > 0) {
        Wait wait{outcome.duration,     outcome.point,
                  outcome.last,         "device_collective_wait"_metric,
                  Wait::Since::Kernels, outcome.series};
        wait.instance = outcome.instance;
        timeline.add_wait(wait);
    }
}

}  // namespace

void match_device_collectives(Partition& partition) {
    Mail<KernelPart> parts(partition);
    partition.for_each_timeline(
        [&](Timeline& timeline) { post_parts(partition, timeline, parts); });
    parts.deliver();
    Mail<KernelOutcome> outcomes(partition);
    partition.for_each_timeline([&](Timeline& timeline) {
        std::vector<KernelPart> all = parts.take(timeline.location);
        const auto series_of = [](const KernelPart& part) {
            return std::pair(part.is_named, part.series);
        };
        std::sort(all.begin(), all.end(), [&](const KernelPart& a, const KernelPart& b) {
            return std::tuple(series_of(a), a.process, a.start, a.place.location,
                              a.place.point.order) < std::tuple(series_of(b), b.process, b.start,
                                                                b.place.location,
                                                                b.place.point.order);
        });
        Mail<KernelOutcome>::Outbox outbox(outcomes);
        for (auto first = all.begin(), last = first; first != all.end(); first = last) {
            last = std::find_if(first, all.end(), [&](const KernelPart& part) {
                return series_of(part) != series_of(*first);
            });
            match_series(partition, timeline, {first, last}, outbox);
        }
    });
    outcomes.deliver();
    partition.for_each_timeline([&](Timeline& timeline) {
        for (const KernelOutcome& outcome : outcomes.take(timeline.location)) {
            apply_outcome(timeline, outcome);
        }
    });
}

}  // namespace waitscope::analysis
