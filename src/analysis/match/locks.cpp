#include "analysis/match/locks.h"

#include <optional>
#include <tuple>

namespace waitscope::analysis {
namespace {

// Readers, and the threads at a barrier, all follow the same release.
void follow_lock(Rows<LockEvent> history, Table<HandOver>& hand_overs) {
    std::optional<LockEvent> taken;
    std::optional<LockEvent> released;
    CallId held_since = none<CallId>;
    for (const LockEvent& event : history) {
        if (event.is_release) {
            released = event;
            held_since = taken && taken->at.location == event.at.location ? taken->at.point.call
                                                                          : none<CallId>;
            continue;
        }
        if (released && released->at.location != event.at.location) {
            hand_overs[event.at.location].push_back({event.lock, event.at.point, released->at,
                                                     held_since,
                                                     std::min(released->time, event.time)});
        }
        // A nested acquisition repeats its number.
        if (!taken || taken->acquisition != event.acquisition) {
            taken = event;
        }
    }
}

}  // namespace

Table<HandOver> match_locks(const Partition& partition, const Table<LockEvent>& events) {
    const auto by_lock = [](const LockEvent& a, const LockEvent& b) {
        return std::tie(a.lock, a.acquisition, a.is_release, a.time) <
               std::tie(b.lock, b.acquisition, b.is_release, b.time);
    };
    const auto is_same_lock = [](const LockEvent& a, const LockEvent& b) {
        return a.lock == b.lock;
    };
    Table<HandOver> hand_overs(partition);
    partition.for_each_process([&](ProcessId process) {
        store::for_each_run(rows_of_process(partition, events, process, by_lock), is_same_lock,
                            [&](Rows<LockEvent> history) { follow_lock(history, hand_overs); });
    });
    partition.for_each_location([&](LocationId location) {
        store::sort(hand_overs[location], [](const HandOver& a, const HandOver& b) {
            return a.acquisition.order < b.acquisition.order;
        });
    });
    return hand_overs;
}

}  // namespace waitscope::analysis
