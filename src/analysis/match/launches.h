#pragma once

#include <span>

#include "analysis/partition.h"

namespace waitscope::analysis {

// One process's calls to devices and its streams' work, related to each other.
class Launches {
public:
    // Gives each piece of work its launch, and notes what the trace lacks for that.
    Launches(Partition& partition, ProcessId process);

    std::span<DeviceWork* const> by_start() const { return by_start_; }

    // These four give the one that ended last, or null.
    const DeviceWork* own_work(const DeviceCall& call) const { return find(own_work_, &call); }
    const DeviceWork* awaited_by(const DeviceCall& call) const { return find(awaited_, &call); }
    const DeviceWork* awaited_by(const DeviceWork& work) const { return find(awaited_, &work); }
    // Of the work that ends after `from` and by `until`, and that `accepts`.
    template <class Accepts>
    const DeviceWork* last_to_end(Ticks from, Ticks until, Accepts&& accepts) const {
        constexpr size_t deepest_search = 256;
        const size_t first = ending_after(from);
        const size_t end = ending_after(until);
        for (size_t index = end; index > first && end - index < deepest_search; --index) {
            if (accepts(*by_end_[index - 1])) {
                return by_end_[index - 1];
            }
        }
        return nullptr;
    }

    // By how much work may seem to outlast a call that waited for it. Clocks differ and are
    // rounded, and a copy from pageable memory returns once its last piece is staged.
    Ticks slack_of(const DeviceCall& call) const {
        return std::min((call.leave - call.enter) / 20, ticks_in(1e-3));
    }
    bool blocks_its_launch(const DeviceWork& work) const {
        return work.end <= work.launch->leave + (work.is_copy() ? slack_of(*work.launch) : 0);
    }
    Ticks ticks_in(double seconds) const { return static_cast<Ticks>(seconds * tick_rate_); }

    // When work is next under way, on any stream.
    Ticks first_busy_from(Ticks time) const {
        return std::max(time, earliest_start_[ending_after(time)]);
    }

private:
    using LastWork = FlatMap<const void*, const DeviceWork*>;

    static const DeviceWork* find(const LastWork& map, const void* key) {
        const DeviceWork* const* found = map.find(key);
        return found == nullptr ? nullptr : *found;
    }

    size_t ending_after(Ticks time) const;
    void order_work();
    void pair_by_id();
    void pair_by_order(bool copies);
    void follow_links(const DeviceActivity& activity);
    const DeviceCall* call_with(uint64_t id, Ticks by) const;
    void note_what_lacks(Partition& partition, ProcessId process) const;

    double tick_rate_;
    std::vector<const DeviceCall*> calls_;  // By id, then by Enter.
    std::vector<DeviceWork*> by_start_;
    std::vector<const DeviceWork*> by_end_;
    std::vector<Ticks> earliest_start_;  // Of those from this place in `by_end_` on.
    LastWork own_work_;
    LastWork awaited_;
};

}  // namespace waitscope::analysis
