#include "analysis/causes/critical_path.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace waitscope::analysis {
namespace {

constexpr Point very_end{none<CallId>, UINT32_MAX};

// A piece of the path. It begins with the waits of its first call, which are not part of it.
struct Leg {
    Stretch stretch;
    uint32_t first_wait = 0;
    uint32_t end_wait = 0;
    std::optional<Ticks> until{};  // If it ends ahead of its stretch.
};

CallId call_after(const Timeline& timeline, CallId call) {
    return raw(call) + size_t{1} < timeline.calls.size() ? id_at<CallId>(raw(call) + 1)
                                                         : none<CallId>;
}

Ticks time_of_cut(const Timeline& timeline, CallId call) {
    return call == none<CallId> ? timeline.last_time : timeline.calls[call].enter;
}

std::optional<Ticks> polled_until(const Timeline& timeline, const Wait& wait) {
    const auto found = timeline.polled_until.find(wait.point.order);
    return found == timeline.polled_until.end() ? std::nullopt : std::optional(found->second);
}

// What a location does in the middle of a loop of polls has not waited for the loop's end.
bool holds_up(const Timeline& timeline, const Wait& wait, Point end) {
    if (wait.point.order >= end.order) {
        return false;
    }
    const std::optional<Ticks> until = polled_until(timeline, wait);
    return !until || *until <= time_of_cut(timeline, end.call);
}

// Each world's path ends where its last rank enters MPI_Finalize. Without that, as in a killed run,
// it ends with the process that ends last, or with work that a profile has followed for longer.
std::vector<Place> ends_of_paths(const Partition& partition) {
    struct End {
        uint32_t world;
        bool finalizes;
        Ticks time;
        Place place;
    };
    if (partition.is_summary()) {
        return {};
    }
    std::vector<End> candidates;
    for (const Timeline& timeline : partition.timelines()) {
        const trace::Location& location = partition.definitions().locations[timeline.location];
        const uint32_t world =
            partition.definitions().processes[location.process].world.value_or(UINT32_MAX);
        const CallId finalize = timeline.working.to;
        if (finalize != none<CallId>) {
            candidates.push_back({world,
                                  true,
                                  timeline.calls[finalize].enter,
                                  {timeline.location, {finalize, timeline.finalize_order}}});
        } else if (location.thread == 0 && partition.is_thread(timeline.location) &&
                   !timeline.paths.empty()) {
            candidates.push_back({world, false, timeline.last_time, {timeline.location, very_end}});
        } else if (!timeline.device.work.empty() && partition.finds_all()) {
            const DeviceWork& last = timeline.device.work.back();
            candidates.push_back({world, false, last.end, last.end_place()});
        }
    }
    std::map<uint32_t, End> latest;
    for (const End& end : partition.exchange().join(candidates)) {
        End& best = latest.try_emplace(end.world, end).first->second;
        best = std::tie(end.finalizes, end.time) > std::tie(best.finalizes, best.time) ? end : best;
    }
    std::vector<Place> ends;
    for (const auto& [world, end] : latest) {
        if (world != UINT32_MAX || latest.size() == 1) {
            ends.push_back(end.place);
        }
    }
    return ends;
}

class Walk {
public:
    explicit Walk(const Partition& partition)
        : partition_(partition), lanes_(partition.locations().size()) {
        for (const Timeline& timeline : partition.timelines()) {
            lane(timeline.location).waits_left = static_cast<uint32_t>(timeline.waits.size());
            lane(timeline.location).origins_left = timeline.origins.size();
        }
    }

    // Follows the path while it stays in this partition, and returns where it goes on, if it does.
    std::optional<Place> follow(Place end) {
        while (partition_.locations().contains(end.location)) {
            end = step_back(end);
        }
        return end.location == none<LocationId> ? std::nullopt : std::optional(end);
    }

    const std::vector<Leg>& legs(size_t index) const { return lanes_[index].legs; }

private:
    // Nothing is walked twice, so the walk ends even if the clocks make a cycle of it.
    struct Lane {
        uint32_t waits_left = 0;
        size_t origins_left = 0;
        CallId walked_from = none<CallId>;
        bool has_begun = false;
        std::vector<Leg> legs;
    };

    Lane& lane(LocationId location) { return lanes_[partition_.locations().offset(location)]; }

    Place step_back(const Place& end) {
        const Timeline& timeline = partition_[end.location];
        Lane& own = lane(end.location);
        while (own.waits_left > 0 &&
               !holds_up(timeline, timeline.waits[own.waits_left - 1], end.point)) {
            --own.waits_left;
        }
        while (own.origins_left > 0 &&
               timeline.origins[own.origins_left - 1].point.order >= end.point.order) {
            --own.origins_left;
        }
        const Wait* wait = own.waits_left > 0 ? &timeline.waits[own.waits_left - 1] : nullptr;
        const Origin* origin =
            own.origins_left > 0 ? &timeline.origins[own.origins_left - 1] : nullptr;
        Leg leg{{none<CallId>, std::min(end.point.call, own.walked_from)}};
        Place next{none<LocationId>, {}};
        Ticks moment = Origin::at_its_cut;
        if (wait != nullptr && (origin == nullptr || wait->point.order > origin->point.order)) {
            leg.stretch.from = wait->point.call;
            leg.end_wait = own.waits_left;
            while (own.waits_left > 0 &&
                   timeline.waits[own.waits_left - 1].point.call == wait->point.call) {
                --own.waits_left;
            }
            leg.first_wait = own.waits_left;
            next = wait->cause;
        } else if (origin != nullptr) {
            leg.stretch.from = origin->point.call;
            --own.origins_left;
            next = origin->from;
            moment = origin->moment;
        } else if (timeline.beginning && !std::exchange(own.has_begun, true)) {
            next = timeline.beginning->from;
            moment = timeline.beginning->moment;
        }
        own.walked_from = std::min(leg.stretch.from, leg.stretch.to);
        own.legs.push_back(leg);
        if (moment != Origin::at_its_cut) {
            walk_back_to(next, moment);
        }
        return next;
    }

    // Such an origin never leaves its process.
    void walk_back_to(const Place& place, Ticks moment) {
        Lane& own = lane(place.location);
        if (place.point.call < own.walked_from) {
            own.legs.push_back({.stretch = {place.point.call, own.walked_from}, .until = moment});
        }
    }

    const Partition& partition_;
    std::vector<Lane> lanes_;
};

void add_leg(const Timeline& timeline, const Leg& leg, CriticalTimes& times) {
    const LocalPathId waiting_path =
        leg.first_wait < leg.end_wait ? timeline.calls[leg.stretch.from].path : LocalPathId{};
    const Ticks before = times[waiting_path];
    for_each_time(timeline.times_in(leg.stretch),
                  [&](uint32_t path, Ticks time) { times[LocalPathId{path}] += time; });
    for (uint32_t wait = leg.first_wait; wait < leg.end_wait; ++wait) {
        times[waiting_path] = std::max(before, times[waiting_path] - timeline.waits[wait].duration);
    }
}

// The time log does not say what came first between two cuts, so where only a part of such a piece
// is on the path, each call path keeps the same share.
Ticks share_of(Ticks time, Ticks kept, Ticks length) {
    return static_cast<Ticks>(static_cast<__int128>(time) * kept / length);
}

void add_leg_until(const Timeline& timeline, const Leg& leg, Ticks until, CriticalTimes& times) {
    for (CallId cut = leg.stretch.from; cut < leg.stretch.to && time_of_cut(timeline, cut) < until;
         cut = call_after(timeline, cut)) {
        const Stretch piece{cut, call_after(timeline, cut)};
        const Ticks start = time_of_cut(timeline, cut);
        const Ticks length = std::max<Ticks>(1, time_of_cut(timeline, piece.to) - start);
        for_each_time(timeline.times_in(piece), [&](uint32_t path, Ticks time) {
            times[LocalPathId{path}] += share_of(time, std::min(until - start, length), length);
        });
    }
}

// The work between polls is on the path only from `start` on.
void add_leg_after_polls(const Timeline& timeline, const Leg& leg, Ticks start,
                         CriticalTimes& times) {
    const Wait& wait = timeline.waits[leg.first_wait];
    Stretch piece{wait.point.call, call_after(timeline, wait.point.call)};
    while (piece.to < leg.stretch.to && time_of_cut(timeline, piece.to) <= start) {
        piece = {piece.to, call_after(timeline, piece.to)};
    }
    const Ticks waited = piece.from == wait.point.call ? wait.duration : 0;
    const Ticks end = time_of_cut(timeline, piece.to);
    const Ticks length = end - time_of_cut(timeline, piece.from) - waited;
    const Ticks kept = std::min(end - start, length);
    for_each_time(timeline.times_in(piece), [&](uint32_t path, Ticks time) {
        time -= LocalPathId{path} == timeline.calls[wait.point.call].path ? waited : 0;
        if (time > 0 && kept > 0) {
            times[LocalPathId{path}] += share_of(time, kept, length);
        }
    });
    if (piece.to != none<CallId>) {
        add_leg(timeline, {{piece.to, leg.stretch.to}}, times);
    }
}

CriticalTimes times_of(const Timeline& timeline, const std::vector<Leg>& legs) {
    CriticalTimes times(legs.empty() ? 0 : timeline.paths.size());
    for (const Leg& leg : times.empty() ? std::span<const Leg>() : legs) {
        const bool has_waited = leg.first_wait < leg.end_wait && leg.stretch.from < leg.stretch.to;
        if (const auto start = has_waited ? polled_until(timeline, timeline.waits[leg.first_wait])
                                          : std::nullopt) {
            add_leg_after_polls(timeline, leg, *start, times);
        } else if (leg.until) {
            add_leg_until(timeline, leg, *leg.until, times);
        } else {
            add_leg(timeline, leg, times);
        }
    }
    return times;
}

std::vector<CriticalSpan> spans_of(const Timeline& timeline, const std::vector<Leg>& legs) {
    std::vector<CriticalSpan> spans;
    for (auto leg = legs.rbegin(); leg != legs.rend(); ++leg) {
        Ticks start = leg->stretch.from == none<CallId> ? timeline.first_time
                                                        : time_of_cut(timeline, leg->stretch.from);
        if (leg->first_wait < leg->end_wait) {
            const Wait& last = timeline.waits[leg->end_wait - 1];
            start = polled_until(timeline, last)
                        .value_or(timeline.start_of(leg->end_wait - 1) + last.duration);
        }
        const Ticks end =
            std::min(time_of_cut(timeline, leg->stretch.to), leg->until.value_or(INT64_MAX));
        if (start < end) {
            spans.push_back({start, end});
        }
    }
    return spans;
}

}  // namespace

std::vector<CriticalTimes> find_critical_path(Partition& partition) {
    Walk walk(partition);
    for (std::vector<Place> ends = ends_of_paths(partition); !ends.empty();) {
        std::vector<Place> elsewhere;
        for (const Place& end : ends) {
            if (partition.locations().contains(end.location)) {
                if (const std::optional<Place> next = walk.follow(end)) {
                    elsewhere.push_back(*next);
                }
            }
        }
        ends = partition.exchange().join(elsewhere);
    }
    std::vector<CriticalTimes> times(partition.locations().size());
    parallel_for(times.size(), [&](size_t index) {
        Timeline& timeline = partition.timelines()[index];
        times[index] = times_of(timeline, walk.legs(index));
        if (partition.options().keeps_details) {
            timeline.details.critical = spans_of(timeline, walk.legs(index));
        }
    });
    return times;
}

}  // namespace waitscope::analysis
