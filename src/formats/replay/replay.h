#pragma once

#include <map>

#include "codec/record_ids.h"
#include "formats/replay/arrows.h"
#include "formats/replay/call_walker.h"
#include "formats/replay/readings.h"
#include "trace/properties.h"

namespace waitscope::formats {

// What is known of a call or of a piece of a device's work besides its name.
struct CallFacts {
    uint64_t stack_id = 0;
    uint64_t bytes = 0;
    std::span<const LaunchMark> launches{};
};

// Shows one location of a scene to a viewer's writer, which has
//
//     void enter(Nanoseconds, RegionNumber, const CallFacts*)     the facts are mostly null
//     void leave(Nanoseconds, RegionNumber)
//     void message(Nanoseconds, const Event&, ArrowId)            for sends and receives
//     void on(Nanoseconds, const trace::SomeEvent&)               optional; for other events
//
// The calls come from the call log, and the other events from the trace. Times are corrected, and
// never decrease. Calls are cut at the window's borders, and messages that the cut takes one end of
// are left out.
template <class Writer>
class Replay {
public:
    Replay(const Scene& scene, const Arrows& arrows, LocationId location, Writer& writer)
        : scene_(scene),
          definitions_(scene.definitions()),
          arrows_(arrows),
          location_(location),
          writer_(writer),
          clock_(scene, location),
          calls_(scene, location),
          marks_(arrows.launch_marks(location)) {}

    void run(otf2::ChunkBuffer& buffer) {
        trace::Problems told_by_the_analysis;
        scene_.archive().read_events(location_, *this, buffer, told_by_the_analysis);
        events_ = &no_event;
        while (!calls_.is_done()) {
            calls_.step(*this);
        }
    }

    void on_start(const uint64_t& events) { events_ = &events; }

    void on_attributes(std::span<const trace::Attribute> attributes) {
        for (const auto& [key, value] : attributes) {
            facts_.stack_id = key == id_key_ ? value.bits : facts_.stack_id;
            facts_.bytes = key == bytes_key_ ? value.bits : facts_.bytes;
        }
    }

    template <class Event>
    [[gnu::always_inline]] void on(uint64_t time, const Event& event) {
        using namespace trace;
        if constexpr (codec::is_one_of<Event, RmaPut, RmaGet>) {
            facts_.bytes = event.bytes;  // Score-P's copies become calls.
        }
        advance(time);
        facts_ = {};
        if constexpr (codec::is_one_of<Event, MpiSend, MpiIsend>) {
            message(event, arrows_.sent(location_)[sends_++], &Arrow::sent);
        } else if constexpr (codec::is_one_of<Event, MpiRecv, MpiIrecv>) {
            message(event, arrows_.received(location_)[receives_++], &Arrow::received);
        } else if constexpr (requires { writer_.on(now_, event); }) {
            if (state_ == State::Inside) {
                writer_.on(now_, event);
            }
        }
        if constexpr (std::is_same_v<Event, Metric>) {
            remember(event);
        } else if constexpr (std::is_same_v<Event, BufferFlush>) {
            advance(raw(event.stop_time));
        }
    }

    // These two are for the CallWalker.
    [[gnu::always_inline]] void enter(trace::Ticks time, RegionNumber region, bool is_entered) {
        move_to(scene_.nanoseconds(time));
        open_calls_.push_back(region);
        const bool has_facts = next_mark_ < marks_.size() || (facts_.stack_id | facts_.bytes) != 0;
        if (has_facts && is_entered && calls_.event() == *events_) [[unlikely]] {
            enter_with_facts(time, region);
        } else if (state_ == State::Inside) {
            writer_.enter(now_, region, nullptr);
        }
    }

    [[gnu::always_inline]] void leave(trace::Ticks time, RegionNumber region) {
        move_to(scene_.nanoseconds(time));
        open_calls_.pop_back();
        if (state_ == State::Inside) {
            writer_.leave(now_, region);
        }
    }

private:
    enum class State : uint8_t { Before, Inside, After };

    static constexpr uint64_t no_event = UINT64_MAX;

    // Enters and leaves the calls up to the current event.
    [[gnu::always_inline]] void advance(uint64_t timestamp) {
        const trace::Ticks ticks = clock_.advance(timestamp);
        while (!calls_.is_done() &&
               (calls_.time() < ticks || (calls_.time() == ticks && calls_.event() <= *events_))) {
            calls_.step(*this);
        }
        move_to(scene_.nanoseconds(ticks));
    }

    [[gnu::always_inline]] void move_to(Nanoseconds time) {
        now_ = std::max(now_, time);
        if (now_ >= next_border_) [[unlikely]] {
            cross_border();
        }
    }

    void cross_border() {
        const Cut& cut = scene_.cut();
        if (state_ == State::Before) {
            state_ = State::Inside;
            next_border_ = cut.to == INT64_MAX ? cut.to : cut.to + 1;
            for (const RegionNumber region : open_calls_) {
                writer_.enter(cut.from, region, nullptr);
            }
            for (const auto& [metric, values] : readings_) {
                writer_.on(cut.from, trace::Metric{metric, values});
            }
        }
        if (now_ > cut.to) {
            state_ = State::After;
            next_border_ = INT64_MAX;
            for (auto region = open_calls_.rbegin(); region != open_calls_.rend(); ++region) {
                writer_.leave(cut.to, *region);
            }
        }
    }

    void enter_with_facts(trace::Ticks time, RegionNumber region) {
        CallFacts facts = facts_;
        facts.launches = take_marks(time, region, facts.stack_id);
        facts.stack_id = facts.launches.empty() ? facts.stack_id : facts.launches.front().stack_id;
        if (state_ == State::Inside) {
            writer_.enter(now_, region, &facts);
        }
    }

    std::span<const LaunchMark> take_marks(trace::Ticks time, RegionNumber region,
                                           uint64_t stack_id) {
        while (next_mark_ < marks_.size() && marks_[next_mark_].time < time) {
            ++next_mark_;
        }
        taken_marks_.clear();
        for (; next_mark_ < marks_.size(); ++next_mark_) {
            const LaunchMark& mark = marks_[next_mark_];
            stack_id = stack_id != 0 ? stack_id : mark.stack_id;
            if (mark.time != time || mark.region != region || mark.stack_id != stack_id) {
                break;
            }
            taken_marks_.push_back(mark);
        }
        return taken_marks_;
    }

    template <class Event>
    void message(const Event& event, ArrowId id, Nanoseconds Arrow::*time) {
        if (id != none<ArrowId>) {
            move_to(arrows_[id].*time);
        }
        if (state_ == State::Inside && (id == none<ArrowId> || arrows_.is_shown(arrows_[id]))) {
            writer_.message(now_, event, id);
        }
    }

    // A window begins with each counter's last reading ahead of it.
    void remember(const trace::Metric& event) {
        if (state_ == State::Before && !counts_increments(event.metric)) {
            readings_[event.metric].assign(event.values.begin(), event.values.end());
        }
    }

    bool counts_increments(trace::MetricRef metric) const {
        const auto found = definitions_.metric_counters.find(metric);
        return found != definitions_.metric_counters.end() &&
               std::any_of(found->second.begin(), found->second.end(), [&](trace::CounterId id) {
                   return id != none<trace::CounterId> &&
                          definitions_.counters[id].mode == trace::Counter::Mode::Increment;
               });
    }

    const Scene& scene_;
    const trace::Definitions& definitions_;
    const Arrows& arrows_;
    const LocationId location_;
    Writer& writer_;
    const trace::AttributeRef id_key_ = definitions_.stack_id_attribute();
    const trace::AttributeRef bytes_key_ = definitions_.attribute(trace::attribute::bytes);
    EventClock clock_;
    CallWalker calls_;
    const uint64_t* events_ = &no_event;
    const store::Column<LaunchMark>& marks_;
    size_t next_mark_ = 0;
    std::vector<LaunchMark> taken_marks_;
    Nanoseconds now_ = 0;
    Nanoseconds next_border_ = scene_.cut().from;
    State state_ = State::Before;
    CallFacts facts_;  // Of the current event.
    size_t sends_ = 0;
    size_t receives_ = 0;
    std::vector<RegionNumber> open_calls_;
    std::map<trace::MetricRef, std::vector<trace::TypedValue>> readings_;
};

}  // namespace waitscope::formats
