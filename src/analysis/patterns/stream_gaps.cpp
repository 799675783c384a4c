// Why a stream was idle: its work was not launched yet, or had to wait for another stream's.

#include <algorithm>

#include "analysis/patterns/devices.h"

namespace waitscope::analysis {
namespace {

constexpr Ticks never = INT64_MIN / 2;

// A launch is done when its call returns or its work starts. One that blocks is done at once.
struct Launched {
    Launched(const Launches& launches, const DeviceWork& work) {
        const DeviceCall* call = work.launch;
        if (call == nullptr) {
            return;
        }
        const bool blocks = launches.blocks_its_launch(work);
        const Place after{call->place.location, call->after};
        time = std::min(blocks ? call->enter : call->leave, work.start);
        cause = blocks ? call->place : after;
        origin = work.start < call->leave ? Origin{work.beginning(), call->place, work.start}
                                          : Origin{work.beginning(), after};
    }

    Ticks time = never;
    Place cause{};
    Origin origin{};
};

// The last cut by `time`, but past a call to a device that lasts beyond it: the host's wait for the
// work that has just ended is not why the next was late.
CallId cut_at(const Timeline& timeline, Ticks time, CallId latest) {
    const auto first = timeline.calls.begin();
    const auto end = first + raw(latest);
    auto call =
        std::partition_point(first, end, [&](const Call& each) { return each.enter <= time; });
    if (call == first) {
        return none<CallId>;
    }
    const Call& current = *--call;
    if (is_device_call(timeline.paths[current.path].traits.kind) && current.leave > time) {
        call = std::partition_point(call + 1, end,
                                    [&](const Call& each) { return each.enter < current.leave; });
    }
    return id_at<CallId>(call - first);
}

// Work may have been launched meanwhile.
bool was_paused(const Timeline& thread, Stretch stretch) {
    bool is_paused = false;
    for_each_time(thread.times_in(stretch), [&](uint32_t path, Ticks /*time*/) {
        is_paused = is_paused || thread.paths[LocalPathId{path}].traits.nature == Nature::Pause;
    });
    return is_paused;
}

class Gap {
public:
    Gap(Partition& partition, const Launches& launches, DeviceWork& work)
        : partition_(partition),
          launches_(launches),
          stream_(partition[work.place.location]),
          work_(work),
          is_first_(&work == stream_.device.work.data()),
          free_from_(is_first_ ? never : (&work)[-1].end),
          launched_(launches, work),
          ready_(std::max(free_from_, launched_.time)) {}

    void charge(const EarlierWork& earlier) {
        const Ticks all_idle_from =
            std::max(earlier.device_free_from.value_or(launched_.time), free_from_);
        if (!is_first_) {
            add("device_unfed"_metric, free_from_, std::min(all_idle_from, launched_.time),
                launched_.cause);
        }
        if (all_idle_from < launched_.time && !spans_a_pause(all_idle_from)) {
            add("device_late_launch"_metric, all_idle_from, launched_.time, launched_.cause);
        }
        if (const DeviceWork* other = stated_holder()) {
            hold("device_stream_wait"_metric, *other);
        } else if (follows(earlier.last_of_stream)) {
            hold("device_unfed"_metric, *earlier.last_of_stream);
        } else if (const DeviceWork* likely = likely_holder()) {
            hold("device_stream_wait"_metric, *likely);
        } else if (launched_.time > free_from_) {
            stream_.origins.push_back(launched_.origin);
        }
    }

private:
    bool spans_a_pause(Ticks from) const {
        const Timeline& thread = partition_[launched_.cause.location];
        const CallId launch = launched_.cause.point.call;
        return thread.gaps > 0 && was_paused(thread, {cut_at(thread, from, launch), launch});
    }

    bool is_elsewhere(const DeviceWork& other) const {
        return other.place.location != work_.place.location && other.start < work_.start;
    }

    const DeviceWork* stated_holder() const {
        const DeviceWork* stated = ready_ == never ? nullptr : launches_.awaited_by(work_);
        return stated != nullptr && is_elsewhere(*stated) && stated->end > ready_ ? stated
                                                                                  : nullptr;
    }

    bool ends_with_the_gap(const DeviceWork& other) const {
        constexpr double longest_latency = 20e-6;
        const Ticks held = std::min(other.end, work_.start) - ready_;
        return held > launches_.ticks_in(longest_latency) &&
               4 * std::abs(work_.start - other.end) <= held;
    }

    // Work that overlaps its stream's previous piece is on another lane, but still came after it.
    bool follows(const DeviceWork* previous) const {
        return ready_ != never && previous != nullptr && is_elsewhere(*previous) &&
               previous->end > ready_ &&
               (launched_.time <= previous->start || ends_with_the_gap(*previous));
    }

    // The work that ends just before a long gap does. Without the launch, that gap may as well be
    // the host's doing.
    const DeviceWork* likely_holder() const {
        if (work_.launch == nullptr) {
            return nullptr;
        }
        const DeviceWork* last = launches_.last_to_end(
            ready_, work_.start, [&](const DeviceWork& other) { return is_elsewhere(other); });
        return last != nullptr && ends_with_the_gap(*last) ? last : nullptr;
    }

    void hold(MetricId metric, const DeviceWork& other) {
        work_.held_by = &other;
        add(metric, ready_, std::min(other.end, work_.start), other.end_place());
        stream_.origins.push_back(other.end <= work_.start
                                      ? Origin{work_.beginning(), other.end_place()}
                                      : Origin{work_.beginning(), other.place, work_.start});
    }

    // All that the cause did meanwhile is to blame.
    void add(MetricId metric, Ticks from, Ticks until, const Place& cause) {
        if (until <= from) {
            return;
        }
        if (is_first_) {
            Call& gap = stream_.calls[work_.gap.call];
            stream_.paths[gap.path].time += std::max<Ticks>(0, gap.enter - from);
            gap.enter = std::min(gap.enter, from);
        }
        Wait wait{until - from, work_.gap, cause, metric, Wait::Since::Section};
        wait.detail = raw(cut_at(partition_[cause.location], from, cause.point.call));
        wait.instance = metric == "device_unfed"_metric ? 0 : wait.duration;
        stream_.add_wait(wait);
    }

    Partition& partition_;
    const Launches& launches_;
    Timeline& stream_;
    DeviceWork& work_;
    const bool is_first_;
    const Ticks free_from_;
    const Launched launched_;
    const Ticks ready_;
};

}  // namespace

void charge_gap(Partition& partition, const Launches& launches, DeviceWork& work,
                const EarlierWork& earlier) {
    Gap(partition, launches, work).charge(earlier);
}

}  // namespace waitscope::analysis
