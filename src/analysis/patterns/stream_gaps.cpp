// Why a stream was idle: its work was not launched yet, or had to wait for another stream's.

#include <algorithm>

#include "analysis/patterns/devices.h"

namespace waitscope::analysis {
namespace {

constexpr Ticks never = INT64_MIN / 2;

// A launch is done when its call returns or its work starts. One that blocks is done at once.
struct Launched {
    explicit Launched(const DeviceWork& work) {
        if (const DeviceCall* call = work.launch) {
            const bool blocks = work.end <= call->leave;
            const Place after{call->place.location, call->after};
            time = std::min(blocks ? call->enter : call->leave, work.start);
            cause = blocks ? call->place : after;
            origin = work.start < call->leave ? call->place : after;
        }
    }

    Ticks time = never;
    Place cause{};
    Place origin{};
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

class Gap {
public:
    Gap(Partition& partition, DeviceWork& work)
        : partition_(partition),
          stream_(partition[work.place.location]),
          work_(work),
          is_first_(&work == stream_.device.work.data()),
          free_from_(is_first_ ? never : (&work)[-1].end),
          launched_(work) {}

    void charge(const Launches& launches, std::optional<Ticks> device_free_from) {
        const Ticks all_idle_from = std::max(device_free_from.value_or(launched_.time), free_from_);
        if (!is_first_) {
            add("device_unfed"_metric, free_from_, std::min(all_idle_from, launched_.time),
                launched_.cause);
        }
        add("device_late_launch"_metric, all_idle_from, launched_.time, launched_.cause);
        const Ticks ready = std::max(free_from_, launched_.time);
        work_.held_by = ready == never ? nullptr : holder(launches, ready);
        if (const DeviceWork* other = work_.held_by) {
            add("device_stream_wait"_metric, ready, std::min(other->end, work_.start),
                other->end_place());
            stream_.origins.push_back({work_.beginning(), other->end_place()});
        } else if (launched_.time > free_from_) {
            stream_.origins.push_back({work_.beginning(), launched_.origin});
        }
    }

private:
    // Where the trace does not say, it is the work that ends just before a long gap does. Without
    // the launch, that gap may as well be the host's doing.
    const DeviceWork* holder(const Launches& launches, Ticks ready) const {
        constexpr double longest_latency = 20e-6;
        const auto is_elsewhere = [&](const DeviceWork& other) {
            return other.place.location != work_.place.location && other.start < work_.start;
        };
        const DeviceWork* stated = launches.awaited_by(work_);
        if (stated != nullptr && is_elsewhere(*stated) && stated->end > ready) {
            return stated;
        }
        const DeviceWork* last = launches.last_to_end(ready, work_.start, is_elsewhere);
        const bool explains_it = last != nullptr && work_.launch != nullptr &&
                                 4 * (work_.start - last->end) <= last->end - ready &&
                                 partition_.definitions().seconds(
                                     static_cast<double>(last->end - ready)) > longest_latency;
        return explains_it ? last : nullptr;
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
    Timeline& stream_;
    DeviceWork& work_;
    const bool is_first_;
    const Ticks free_from_;
    const Launched launched_;
};

}  // namespace

void charge_gap(Partition& partition, const Launches& launches, DeviceWork& work,
                std::optional<Ticks> device_free_from) {
    Gap(partition, work).charge(launches, device_free_from);
}

}  // namespace waitscope::analysis
