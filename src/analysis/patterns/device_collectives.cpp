// The k-th collective kernel of a group is the same operation on all its ranks. Where the trace
// names no group, kernels of one name are taken for one, if their overlap in time bears that out.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/mail.h"
#include "analysis/patterns/devices.h"

namespace waitscope::analysis {
namespace {

struct KernelPart {
    uint64_t series;
    bool is_named;       // By the trace.
    bool ends_together;  // On all ranks, as far as its name tells.
    ProcessId process;
    Ticks start;
    Ticks end;
    SyncPoint at;
};

struct KernelOutcome {
    uint32_t series;
    LocalPoint point;
    SyncPoint last;
    Ticks duration;
    Ticks instance;
};

using Parts = Rows<KernelPart>;

void post_parts(const Partition& partition, const CallTable& calls,
                const Column<DeviceWork>& stream, Outbox<KernelPart>& outbox) {
    std::map<uint32_t, bool> ends_together;
    for (const DeviceWork& work : stream) {
        if (work.kind == CallKind::CollectiveKernel) {
            const RegionKey region = calls.paths[calls.at(work.at.point).path].region;
            const auto [known, is_new] = ends_together.try_emplace(region.id);
            if (is_new) {
                known->second = trace::is_known_to_end_together(
                    partition.definitions().regions[trace::RegionId{region.id}].name);
            }
            const uint64_t series = work.group != 0 ? work.group : region.id;
            outbox.post(id_at<LocationId>(series % partition.definitions().locations.size()),
                        {series, work.group != 0, known->second,
                         partition.process_of(work.at.location), work.start, work.end, work.at});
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
        members.push_back({series.begin(), end});
        series = {end, series.end()};
    }
    return members;
}

const KernelPart& last_to_start(const std::vector<Parts>& members, size_t index) {
    return (*std::max_element(members.begin(), members.end(), [&](Parts a, Parts b) {
        return a[index].start < b[index].start;
    }))[index];
}

bool overlap(const std::vector<Parts>& members, size_t index) {
    const Ticks start = last_to_start(members, index).start;
    return std::ranges::all_of(members, [&](Parts own) { return own[index].end >= start; });
}

// A named group needs no proof. Otherwise all operations must overlap, unless some may be
// broadcasts, whose root can be done before another rank begins. A quarter is then more than chance
// would give.
bool are_one_series(const std::vector<Parts>& members) {
    const size_t length = members.front().size();
    if (std::ranges::any_of(members, [&](Parts own) { return own.size() != length; })) {
        return false;
    }
    const KernelPart& first = members.front().front();
    size_t overlapping = 0;
    for (size_t index = 0; index < length; ++index) {
        overlapping += first.is_named || overlap(members, index) ? 1 : 0;
    }
    return first.ends_together ? overlapping == length : 4 * overlapping >= length;
}

// A kernel that ends before the last one starts has not waited for it.
void post_outcomes(const std::vector<Parts>& members, size_t index, Outbox<KernelOutcome>& outbox) {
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
        outbox.post(own[index].at.location,
                    {static_cast<uint32_t>(last.series), own[index].at.point, last.at, wait_of(own),
                     &own == longest ? total : 0});
    }
}

void match_series(const Partition& partition, Parts series, trace::Problems& problems,
                  Outbox<KernelOutcome>& outbox) {
    const std::vector<Parts> members = by_process(series);
    const bool is_named = series.front().is_named;
    size_t unmatched = members.size() > 1 || !is_named ? series.size() : 0;
    if (members.size() > 1 && are_one_series(members)) {
        for (size_t index = 0; index < members.front().size(); ++index) {
            if (is_named || overlap(members, index)) {
                post_outcomes(members, index, outbox);
                unmatched -= members.size();
            }
        }
    }
    problems.add(
        ProblemKind::MissingRecords,
        fmt::format(
            "nothing tells which kernels of other ranks belong to {} collective kernels of {}",
            unmatched < series.size() ? "some" : "the",
            partition.name_of(series.front().at.location)),
        unmatched);
}

void add_outcome(const Calls& calls, LocationId stream, const KernelOutcome& outcome,
                 WaitTables& found) {
    const Call& call = calls[stream].at(outcome.point);
    found.meetings[stream].push_back({outcome.point,
                                      {Partners::Kind::Kernels, outcome.series},
                                      call.leave - call.enter - outcome.duration});
    found.add(stream, Dependency::Kind::Device,
              {.duration = outcome.duration,
               .point = outcome.point,
               .cause = outcome.last,
               .metric = "device_collective_wait"_metric,
               .since = Wait::Since::Kernels,
               .detail = outcome.series,
               .instance = outcome.instance});
}

auto order_of(const KernelPart& part) {
    return std::tuple(part.is_named, part.series, part.process, part.start, part.at.location,
                      part.at.point.order);
}

}  // namespace

WaitTables find_kernel_waits(const Partition& partition, const Calls& calls,
                             const Table<DeviceWork>& work, ProblemTable& problems) {
    Table<KernelPart> parts =
        mail_from_locations<KernelPart>(partition, [&](LocationId stream, auto& outbox) {
            post_parts(partition, calls[stream], work[stream], outbox);
        });
    const auto is_same_series = [](const KernelPart& a, const KernelPart& b) {
        return a.is_named == b.is_named && a.series == b.series;
    };
    const Table<KernelOutcome> outcomes =
        mail_from_locations<KernelOutcome>(partition, [&](LocationId host, auto& outbox) {
            store::sort(parts[host], [](const KernelPart& a, const KernelPart& b) {
                return order_of(a) < order_of(b);
            });
            store::for_each_run(parts[host], is_same_series, [&](Parts series) {
                match_series(partition, series, problems[host], outbox);
            });
        });
    WaitTables found(partition);
    partition.for_each_location([&](LocationId stream) {
        for (const KernelOutcome& outcome : outcomes[stream]) {
            add_outcome(calls, stream, outcome, found);
        }
    });
    return found;
}

}  // namespace waitscope::analysis
