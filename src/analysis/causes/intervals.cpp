#include "analysis/causes/intervals.h"

#include <algorithm>
#include <functional>

namespace waitscope::analysis {

void IntervalFinder::meet(const Meeting& meeting) {
    using Kind = Partners::Kind;
    const size_t known = last_meetings_.size();
    Meeting& last = *last_meetings_.insert(meeting.partners, meeting);
    last = last.is_before(meeting) ? meeting : last;
    const Kind kind = meeting.partners.kind();
    if (kind == Kind::Process || kind == Kind::Thread || kind == Kind::Kernels) {
        return;
    }
    if (last_meetings_.size() == known) {
        groups_.erase(std::find(groups_.rbegin(), groups_.rend(), meeting.partners).base() - 1);
    }
    groups_.push_back(meeting.partners);
}

// Some waits bring their two sides in step.
void IntervalFinder::meet_as_pair(Wait::Since since, LocalPoint point, LocationId other,
                                  Ticks tail) {
    if (since == Wait::Since::Pair) {
        meet({point, {Partners::Kind::Process, raw(partition_.process_of(other))}, tail});
    } else if (since == Wait::Since::ThreadPair) {
        meet({point, {Partners::Kind::Thread, raw(other)}, tail});
    }
}

void IntervalFinder::advance_to(LocalPoint end) {
    for (; meetings_before_ < input_.meetings.size() &&
           input_.meetings[meetings_before_].point.order < end.order;
         ++meetings_before_) {
        meet(input_.meetings[meetings_before_]);
    }
    for (;
         waits_before_ < input_.waits.size() && input_.waits[waits_before_].point.order < end.order;
         ++waits_before_) {
        const Wait& wait = input_.waits[waits_before_];
        meet_as_pair(wait.since, wait.point, wait.cause.location, wait.tail);
    }
    for (; delays_before_ < input_.delays.size() &&
           input_.delays[delays_before_].cause.order < end.order;
         ++delays_before_) {
        const Delay& delay = input_.delays[delays_before_];
        meet_as_pair(delay.since, delay.cause, delay.wait.location, delay.cause_tail);
    }
}

bool IntervalFinder::includes(Partners group, LocationId other, bool among_threads) const {
    using Kind = Partners::Kind;
    const Definitions& definitions = partition_.definitions();
    const ProcessId process = partition_.process_of(other);
    if (among_threads != (group.kind() == Kind::Team)) {
        return false;
    }
    if (group.kind() == Kind::World) {
        return definitions.processes[process].world == group.id();
    }
    if (group.kind() == Kind::Subset) {
        return std::binary_search(subsets_.begin(), subsets_.end(),
                                  SubsetMember{group.id(), process});
    }
    const trace::Comm& comm = definitions.comms[id_at<CommId>(group.id())];
    const trace::Group& members = definitions.groups[comm.group];
    if (group.kind() == Kind::Team) {
        return members.contains(other);
    }
    return members.contains(process) ||
           (comm.is_inter() && definitions.groups[comm.second_group].contains(process));
}

const Meeting* IntervalFinder::last_meeting(LocationId other, Wait::Since since,
                                            uint32_t detail) const {
    using Kind = Partners::Kind;
    if (since == Wait::Since::Team || since == Wait::Since::Kernels) {
        return last_meetings_.find(
            {since == Wait::Since::Team ? Kind::Team : Kind::Kernels, detail});
    }
    const bool among_threads = since == Wait::Since::ThreadPair;
    const Meeting* as_pair = last_meetings_.find(
        among_threads ? Partners(Kind::Thread, raw(other))
                      : Partners(Kind::Process, raw(partition_.process_of(other))));
    for (auto group = groups_.rbegin(); group != groups_.rend(); ++group) {
        const Meeting* in_group = last_meetings_.find(*group);
        if (as_pair != nullptr && in_group->is_before(*as_pair)) {
            return as_pair;
        }
        if (includes(*group, other, among_threads)) {
            return in_group;
        }
    }
    // A worker thread has been through no MPI_Init, but it has been in step with its team.
    const bool is_lost_worker = as_pair == nullptr && input_.is_worker && !groups_.empty();
    return is_lost_worker ? last_meetings_.find(groups_.back()) : as_pair;
}

// Searches the waits before the latest question. Most intervals are short, so it goes backward, in
// growing steps.
template <class IsInside>
uint32_t IntervalFinder::first_wait_that(IsInside&& is_inside) const {
    size_t inside = waits_before_;
    size_t step = 1;
    for (; step <= inside && is_inside(input_.waits[inside - step]); step *= 2) {
        inside -= step;
    }
    const auto first = input_.waits.cursor(inside - std::min(inside, step - 1));
    return static_cast<uint32_t>(
        std::partition_point(first, input_.waits.cursor(inside), std::not_fn(is_inside)).index());
}

SyncInterval IntervalFinder::since_meeting(LocalPoint end, LocationId other, Wait::Since since,
                                           uint32_t detail) {
    advance_to(end);
    const Meeting* start = last_meeting(other, since, detail);
    if (start == nullptr) {
        return {{none<CallId>, end.call}, 0, waits_before_, 0};
    }
    const Call& call = input_.calls.at(start->point);
    return {
        {start->point.call, end.call},
        first_wait_that([&](const Wait& wait) { return wait.point.order > start->point.order; }),
        waits_before_,
        call.leave - call.enter - start->tail};
}

SyncInterval IntervalFinder::since_call(LocalPoint end, CallId call) {
    advance_to(end);
    const uint32_t first_wait = call == none<CallId> ? 0 : first_wait_that([&](const Wait& wait) {
        return wait.point.call >= call;
    });
    return {{call, end.call}, first_wait, waits_before_, 0};
}

// All that a lock's holder does with it is extra, and so is all that a device does.
SyncInterval IntervalFinder::before(const Wait& wait) {
    if (wait.since == Wait::Since::Section) {
        return {{wait.point.call, wait.point.call}};
    }
    return since_meeting(wait.point, wait.cause.location, wait.since, wait.detail);
}

SyncInterval IntervalFinder::before(const Delay& delay) {
    return delay.since == Wait::Since::Section
               ? since_call(delay.cause, CallId{delay.detail})
               : since_meeting(delay.cause, delay.wait.location, delay.since, delay.detail);
}

}  // namespace waitscope::analysis
