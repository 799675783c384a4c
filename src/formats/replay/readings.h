// What is needed to read a location's events again after the analysis.

#pragma once

#include "formats/replay/scene.h"

namespace waitscope::formats {

// Gives events the times that the analysis gave them: corrected, and never going back.
class EventClock {
public:
    EventClock(const Scene& scene, LocationId location)
        : origin_(scene.definitions().global_offset),
          correction_(scene.analysis().tables().corrections[location]),
          corrects_(correction_.changes_anything()) {}

    trace::Ticks now() const { return now_; }

    [[gnu::always_inline]] trace::Ticks advance(uint64_t timestamp) {
        constexpr trace::Ticks latest = trace::Ticks{1} << 58;
        const auto ticks = static_cast<trace::Ticks>(timestamp - origin_);
        if (ticks != uncorrected_ && -latest <= ticks && ticks <= latest) {
            uncorrected_ = ticks;
            now_ = std::max(now_, corrects_ ? correction_(ticks) : ticks);
        }
        return now_;
    }

private:
    const uint64_t origin_;
    const analysis::TimeMap& correction_;
    const bool corrects_;
    trace::Ticks uncorrected_ = INT64_MIN;
    trace::Ticks now_ = INT64_MIN / 2;
};

// Calls visit(index, counter, value) for the readings in an event, scaled to the counters' units.
template <class Visit>
void for_each_reading(const trace::Definitions& definitions, const trace::Metric& event,
                      Visit&& visit) {
    const auto found = definitions.metric_counters.find(event.metric);
    const size_t count = found == definitions.metric_counters.end() ? 0 : found->second.size();
    for (size_t index = 0; index < std::min(count, event.values.size()); ++index) {
        if (const trace::CounterId counter = found->second[index];
            counter != none<trace::CounterId>) {
            visit(index, counter,
                  trace::number_of(event.values[index]) * definitions.counters[counter].scale);
        }
    }
}

}  // namespace waitscope::formats
