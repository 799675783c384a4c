#include "analysis/causes/intervals.h"

#include <algorithm>

namespace waitscope::analysis {
namespace {

using Kind = Partners::Kind;

constexpr size_t fan_out = 16;
constexpr size_t long_interval = 256;

// Piece k of a location's time ends at the cut of its call k.
size_t first_piece(const Stretch& stretch) {
    return stretch.from == none<CallId> ? 0 : raw(stretch.from) + size_t{1};
}

void add_pieces(const Timeline& timeline, size_t first, size_t end, PathSums<Ticks>& sums) {
    if (first < end) {
        const Stretch stretch{first == 0 ? none<CallId> : id_at<CallId>(first - 1),
                              id_at<CallId>(end - 1)};
        sums.add_log(timeline.times_in(stretch), timeline.global_paths.data());
    }
}

template <class Add>
void add_waits(const Timeline& timeline, size_t first, size_t end, Add&& add) {
    for (; first < end; ++first) {
        add(timeline.waits[first].path, timeline.waits[first].duration);
    }
}

}  // namespace

IntervalFinder::IntervalFinder(const Partition& partition, const Subsets& subsets,
                               const Timeline& timeline)
    : partition_(partition), subsets_(subsets), timeline_(timeline) {
    uint32_t waits = 0;
    waits_up_to_point_.reserve(timeline.sync_points.size());
    for (const SyncPoint& point : timeline.sync_points) {
        while (waits < timeline.waits.size() &&
               timeline.waits[waits].point.order <= point.point.order) {
            ++waits;
        }
        waits_up_to_point_.push_back(waits);
    }
}

void IntervalFinder::advance_to(Point end) {
    const std::vector<SyncPoint>& points = timeline_.sync_points;
    for (; next_point_ < points.size() && points[next_point_].point.order < end.order;
         ++next_point_) {
        const Partners partners = points[next_point_].partners;
        const size_t known = last_point_.size();
        last_point_[partners] = static_cast<uint32_t>(next_point_);
        if (partners.kind() == Kind::Process || partners.kind() == Kind::Thread ||
            partners.kind() == Kind::Kernels) {
            continue;
        }
        if (last_point_.size() == known) {
            groups_.erase(std::find(groups_.rbegin(), groups_.rend(), partners).base() - 1);
        }
        groups_.push_back(partners);
    }
    while (waits_before_end_ < timeline_.waits.size() &&
           timeline_.waits[waits_before_end_].point.order < end.order) {
        ++waits_before_end_;
    }
}

int64_t IntervalFinder::last_with(Partners partners) const {
    const uint32_t* point = last_point_.find(partners);
    return point == nullptr ? -1 : int64_t{*point};
}

bool IntervalFinder::includes(Partners group, LocationId other, bool among_threads) const {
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

int64_t IntervalFinder::last_meeting(LocationId other, Wait::Since since, uint32_t detail) const {
    if (since == Wait::Since::Team || since == Wait::Since::Kernels) {
        return last_with({since == Wait::Since::Team ? Kind::Team : Kind::Kernels, detail});
    }
    const bool among_threads = since == Wait::Since::ThreadPair;
    const int64_t as_pair = among_threads
                                ? last_with({Kind::Thread, raw(other)})
                                : last_with({Kind::Process, raw(partition_.process_of(other))});
    for (auto group = groups_.rbegin(); group != groups_.rend(); ++group) {
        const int64_t point = last_with(*group);
        if (point < as_pair || includes(*group, other, among_threads)) {
            return std::max(point, as_pair);
        }
    }
    // A worker thread has been through no MPI_Init, but it has been in step with its team.
    const bool is_lost_worker = as_pair < 0 && timeline_.is_worker && !groups_.empty();
    return is_lost_worker ? last_with(groups_.back()) : as_pair;
}

Interval IntervalFinder::since_meeting(Point end, LocationId other, Wait::Since since,
                                       uint32_t detail) {
    advance_to(end);
    const int64_t meeting = last_meeting(other, since, detail);
    if (meeting < 0) {
        return {{none<CallId>, end.call}, 0, waits_before_end_, 0};
    }
    const SyncPoint& start = timeline_.sync_points[meeting];
    const Call& call = timeline_.calls[start.point.call];
    return {{start.point.call, end.call},
            waits_up_to_point_[meeting],
            waits_before_end_,
            call.leave - call.enter - start.tail};
}

Interval IntervalFinder::since_call(Point end, CallId call) {
    advance_to(end);
    const auto waits =
        std::span(timeline_.waits).first(call == none<CallId> ? 0 : waits_before_end_);
    const auto first = std::partition_point(
        waits.begin(), waits.end(), [&](const Wait& wait) { return wait.point.call < call; });
    return {{call, end.call}, static_cast<uint32_t>(first - waits.begin()), waits_before_end_, 0};
}

Interval IntervalFinder::counted(const Interval& interval) {
    long_intervals_ +=
        raw(interval.stretch.to) > first_piece(interval.stretch) + long_interval ? 1 : 0;
    return interval;
}

// All that a lock's holder does with it is extra, and so is all that a device does.
Interval IntervalFinder::before_wait(const Wait& wait) {
    if (wait.since == Wait::Since::Section) {
        return {{wait.point.call, wait.point.call}};
    }
    return counted(since_meeting(wait.point, wait.cause.location, wait.since, wait.detail));
}

Interval IntervalFinder::before_cause(Point cause, LocationId waiter, Wait::Since since,
                                      uint32_t detail) {
    return counted(since == Wait::Since::Section ? since_call(cause, CallId{detail})
                                                 : since_meeting(cause, waiter, since, detail));
}

// A block of level k sums up fan_out blocks of the level below.
template <class AddRange>
std::vector<NetTimes::Level> NetTimes::build(size_t items, PathSums<Ticks>& scratch,
                                             AddRange&& add_range) {
    const auto add = [&](auto path, Ticks time) {
        scratch.add(static_cast<CallPathId>(path), time);
    };
    std::vector<Level> levels;
    for (size_t blocks = items / fan_out; blocks > 0; blocks /= fan_out) {
        Level level;
        for (size_t first = 0; first < blocks * fan_out; first += fan_out) {
            if (levels.empty()) {
                add_range(first, first + fan_out, add);
            } else {
                const Level& below = levels.back();
                for_each_time({below.times.data() + below.starts[first],
                               below.times.data() + below.starts[first + fan_out]},
                              add);
            }
            scratch.drain(
                [&](CallPathId path, Ticks time) { append_time(level.times, raw(path), time); });
            level.starts.push_back(level.times.size());
        }
        levels.push_back(std::move(level));
    }
    return levels;
}

template <class AddRange, class Add>
void NetTimes::visit(const std::vector<Level>& levels, size_t first, size_t end,
                     AddRange&& add_range, Add&& add) {
    const Level* level = nullptr;
    const auto add_blocks = [&](size_t from, size_t to) {
        if (level == nullptr) {
            add_range(from, to, add);
        } else if (from < to) {
            for_each_time({level->times.data() + level->starts[from],
                           level->times.data() + level->starts[to]},
                          [&](uint32_t path, Ticks time) { add(CallPathId{path}, time); });
        }
    };
    for (size_t above = 0; above < levels.size() && first + 2 * fan_out <= end; ++above) {
        const size_t first_above = (first + fan_out - 1) / fan_out;
        add_blocks(first, first_above * fan_out);
        add_blocks(end / fan_out * fan_out, end);
        first = first_above;
        end /= fan_out;
        level = &levels[above];
    }
    add_blocks(first, end);
}

void NetTimes::prepare_long_intervals(const Timeline& timeline, PathSums<Ticks>& scratch) {
    call_levels_ =
        build(timeline.calls.size(), scratch, [&](size_t first, size_t end, auto&& /*add*/) {
            add_pieces(timeline, first, end, scratch);
        });
    wait_levels_ = build(timeline.waits.size(), scratch, [&](size_t first, size_t end, auto&& add) {
        add_waits(timeline, first, end, add);
    });
}

void NetTimes::add(const Timeline& timeline, const Interval& interval,
                   PathSums<Ticks>& sums) const {
    const Stretch& stretch = interval.stretch;
    visit(
        call_levels_, first_piece(stretch), raw(stretch.to) + size_t{1},
        [&](size_t first, size_t end, auto&& /*add*/) { add_pieces(timeline, first, end, sums); },
        [&](CallPathId path, Ticks time) { sums.add(path, time); });
    // A parallel region's threads may enter further apart than its fork took.
    const CallPathId first_path =
        stretch.from == none<CallId> ? none<CallPathId> : timeline.path_of({stretch.from, 0});
    if (interval.before_start < 0) {
        sums.add(first_path, -interval.before_start);
    }
    visit(
        wait_levels_, interval.first_wait, interval.end_wait,
        [&](size_t first, size_t end, auto&& add) { add_waits(timeline, first, end, add); },
        [&](CallPathId path, Ticks time) { sums.reduce(path, time); });
    if (interval.before_start > 0) {
        sums.reduce(first_path, interval.before_start);
    }
}

}  // namespace waitscope::analysis
