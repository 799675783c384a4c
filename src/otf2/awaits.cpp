#include "otf2/awaits.h"

#include <algorithm>

namespace waitscope::otf2 {

void Awaits::note(const Work& work) {
    if (work.launch != 0) {
        launches_[work.stream].push_back(work.launch);
    }
}

StackId Awaits::last_up_to(StreamId stream, StackId until) const {
    const auto found = launches_.find(stream);
    if (found == launches_.end()) {
        return 0;
    }
    const auto after = std::upper_bound(found->second.begin(), found->second.end(), until);
    return after == found->second.begin() ? 0 : *(after - 1);
}

StackId Awaits::first_from(StreamId stream, StackId from) const {
    const auto found = launches_.find(stream);
    if (found == launches_.end()) {
        return 0;
    }
    const auto first = std::lower_bound(found->second.begin(), found->second.end(), from);
    return first == found->second.end() ? 0 : *first;
}

// Of the calls that wait for one piece of work only the first is kept. An idle stream's last piece
// would otherwise be marked again at each synchronisation of its device.
void Awaits::resolve() {
    for (auto& [stream, launches] : launches_) {
        // They are nearly in order, which can drive std::sort into its slow heap sort.
        std::stable_sort(launches.begin(), launches.end());
    }
    for (; !awaits_.empty(); awaits_.pop_front()) {
        const Await& await = awaits_.front();
        const StackId awaited =
            await.awaited == none<StreamId> ? await.until : last_up_to(await.awaited, await.until);
        if (awaited != 0 && await.waiter == none<StreamId>) {
            links_.push_back({await.awaited, awaited, false, await.call});
        } else if (awaited != 0 && await.waiter != await.awaited) {
            links_.push_back({await.waiter, first_from(await.waiter, await.call), true, awaited});
        }
    }
    launches_.clear();
    std::sort(links_.begin(), links_.end(), [](const Link& a, const Link& b) {
        return std::tuple(a.key(), a.is_waiting, a.other) <
               std::tuple(b.key(), b.is_waiting, b.other);
    });
    const auto repeats = [](const Link& a, const Link& b) {
        return a.key() == b.key() && a.is_waiting == b.is_waiting &&
               (!a.is_waiting || a.other == b.other);
    };
    links_.erase(std::unique(links_.begin(), links_.end(), repeats), links_.end());
}

std::span<const Awaits::Link> Awaits::of(const Work& work) const {
    const Link wanted{work.stream, work.launch, false, 0};
    const auto [first, last] =
        std::equal_range(links_.begin(), links_.end(), wanted,
                         [](const Link& a, const Link& b) { return a.key() < b.key(); });
    return {first, work.launch == 0 ? first : last};
}

}  // namespace waitscope::otf2
