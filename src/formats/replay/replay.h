#pragma once

#include <map>
#include <tuple>

#include "codec/record_ids.h"
#include "formats/replay/scene.h"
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
//     void message(Nanoseconds, const Event&, ArrowId)            optional; for sends and receives
//     void on(Nanoseconds, const trace::SomeEvent&)               optional; for other events
//
// Times are corrected, and never decrease. Calls always nest, and are cut at the window's borders.
// Calling contexts and Score-P's copies become calls, and a task's calls lie on top of its
// thread's. Messages that the cut takes one end of are left out.
template <class Writer>
class Replay {
public:
    Replay(const Scene& scene, LocationId location, Writer& writer)
        : scene_(scene),
          definitions_(scene.definitions()),
          location_(location),
          writer_(writer),
          correction_(scene.details(location).correction),
          corrects_(correction_.changes_anything()),
          marks_(scene.launch_marks(location)) {}

    void run(otf2::ChunkBuffer& buffer) {
        trace::Problems told_by_the_analysis;
        scene_.archive().read_events(location_, *this, buffer, told_by_the_analysis);
        pop_to(0);
    }

    void on_attributes(std::span<const trace::Attribute> attributes) {
        for (const auto& [key, value] : attributes) {
            facts_.stack_id = key == id_key_ ? value.bits : facts_.stack_id;
            facts_.bytes = key == bytes_key_ ? value.bits : facts_.bytes;
        }
    }

    [[gnu::always_inline]] void on(uint64_t time, const trace::Enter& event) {
        advance(time);
        push_call(scene_.number_of(event.region), none<trace::ContextId>);
    }

    [[gnu::always_inline]] void on(uint64_t time, const trace::Leave& event) {
        advance(time);
        leave(scene_.number_of(event.region));
    }

    void on(uint64_t time, const trace::CallingContextEnter& event) {
        advance(time);
        if (const trace::ContextId* context = definitions_.context_ids.find(event.context)) {
            const trace::CallingContext& call = definitions_.contexts[*context];
            unwind_to(call.parent, std::max(event.unwind_distance, 2U) - 2);
            push_call(scene_.number_of(call.region), *context);
        }
    }

    void on(uint64_t time, const trace::CallingContextLeave& event) {
        advance(time);
        if (const trace::ContextId* context = definitions_.context_ids.find(event.context)) {
            unwind_to(definitions_.contexts[*context].parent, 0);
        }
    }

    // A sample stands for the time before it.
    void on(uint64_t time, const trace::CallingContextSample& event) {
        if (frames_.empty()) {
            advance(time);
        }
        const trace::ContextId* context = definitions_.context_ids.find(event.context);
        unwind_to(context != nullptr ? *context : none<trace::ContextId>,
                  std::max(event.unwind_distance, 1U) - 1);
        advance(time);
    }

    template <class Event>
    void on(uint64_t time, const Event& event) {
        using namespace trace;
        advance(time);
        if constexpr (codec::is_one_of<Event, MpiSend, MpiIsend>) {
            message(event, scene_.sent(location_, sends_++), &Arrow::sent);
        } else if constexpr (codec::is_one_of<Event, MpiRecv, MpiIrecv>) {
            message(event, scene_.received(location_, receives_++), &Arrow::received);
        } else if constexpr (requires { writer_.on(now_, event); }) {
            if (state_ == State::Inside) {
                writer_.on(now_, event);
            }
        }
        if constexpr (requires { follow(event); }) {
            follow(event);
        }
    }

private:
    enum class State : uint8_t { Before, Inside, After };

    struct Frame {
        RegionNumber region;
        trace::ContextId context;
    };

    using Task = std::tuple<trace::CommRef, uint32_t, uint32_t>;

    // The task that runs in a team, whose frames begin at `base`.
    struct Team {
        std::optional<Task> task;
        size_t base = 0;
    };

    [[gnu::always_inline]] void advance(uint64_t timestamp) {
        constexpr trace::Ticks latest = trace::Ticks{1} << 58;
        const auto ticks = static_cast<trace::Ticks>(timestamp - definitions_.global_offset);
        if (ticks != uncorrected_ && -latest <= ticks && ticks <= latest) {
            uncorrected_ = ticks;
            ticks_ = std::max(ticks_, corrects_ ? correction_(ticks) : ticks);
            move_to(scene_.nanoseconds(ticks_));
        }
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
            for (const Frame& frame : frames_) {
                writer_.enter(cut.from, frame.region, nullptr);
            }
            if constexpr (requires { writer_.on(now_, trace::Metric{}); }) {
                for (const auto& [metric, values] : readings_) {
                    writer_.on(cut.from, trace::Metric{metric, values});
                }
            }
        }
        if (now_ > cut.to) {
            state_ = State::After;
            next_border_ = INT64_MAX;
            for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame) {
                writer_.leave(cut.to, frame->region);
            }
        }
    }

    [[gnu::always_inline]] void push(Frame frame, const CallFacts* facts = nullptr) {
        frames_.push_back(frame);
        if (state_ == State::Inside) {
            writer_.enter(now_, frame.region, facts);
        }
    }

    [[gnu::always_inline]] void push_call(RegionNumber region, trace::ContextId context) {
        if (marks_.empty() && (facts_.stack_id | facts_.bytes) == 0) [[likely]] {
            push({region, context});
            return;
        }
        CallFacts facts = std::exchange(facts_, {});
        facts.launches = take_marks(region, facts.stack_id);
        facts.stack_id = facts.launches.empty() ? facts.stack_id : facts.launches.front().stack_id;
        push({region, context}, &facts);
    }

    std::span<const LaunchMark> take_marks(RegionNumber region, uint64_t stack_id) {
        while (!marks_.empty() && marks_.front().time < ticks_) {
            marks_ = marks_.subspan(1);
        }
        const auto fits = [&](const LaunchMark& mark) {
            return mark.time == ticks_ && mark.region == region &&
                   mark.stack_id == (stack_id != 0 ? stack_id : marks_.front().stack_id);
        };
        const auto count = std::find_if_not(marks_.begin(), marks_.end(), fits) - marks_.begin();
        return std::exchange(marks_, marks_.subspan(count)).first(count);
    }

    [[gnu::always_inline]] void pop_to(size_t depth) {
        for (; frames_.size() > depth; frames_.pop_back()) {
            if (state_ == State::Inside) {
                writer_.leave(now_, frames_.back().region);
            }
        }
    }

    // If the region is open further down, the calls above it end with it. If not, nothing ends.
    [[gnu::always_inline]] void leave(RegionNumber region) {
        constexpr size_t deepest_search = 256;
        for (size_t depth = frames_.size(); depth > 0 && frames_.size() - depth < deepest_search;
             --depth) {
            if (frames_[depth - 1].region == region) [[likely]] {
                pop_to(depth - 1);
                return;
            }
        }
    }

    size_t base() const { return teams_.empty() || !teams_.back().task ? 0 : teams_.back().base; }

    // Two samples in one function are different contexts, so frames are kept by their regions.
    void unwind_to(trace::ContextId context, size_t new_frames) {
        chain_.clear();
        for (; context != none<trace::ContextId>; context = definitions_.contexts[context].parent) {
            const size_t depth = base() + definitions_.contexts[context].depth;
            if (chain_.size() >= new_frames && depth <= frames_.size() &&
                frames_[depth - 1].context == context) {
                break;
            }
            chain_.push_back({scene_.number_of(definitions_.contexts[context].region), context});
        }
        size_t depth =
            base() + (context == none<trace::ContextId> ? 0 : definitions_.contexts[context].depth);
        if (chain_.size() > new_frames && depth < frames_.size() &&
            frames_[depth].region == chain_.back().region) {
            frames_[depth++] = chain_.back();
            chain_.pop_back();
        }
        pop_to(depth);
        for (; !chain_.empty(); chain_.pop_back()) {
            push(chain_.back());
        }
    }

    template <class Event>
    void message(const Event& event, ArrowId id, Nanoseconds Arrow::*time) {
        if (id != none<ArrowId>) {
            move_to(scene_.arrows()[id].*time);
        }
        if constexpr (requires { writer_.message(now_, event, id); }) {
            if (state_ == State::Inside &&
                (id == none<ArrowId> || scene_.shows(scene_.arrows()[id]))) {
                writer_.message(now_, event, id);
            }
        }
    }

    void switch_task(const std::optional<Task>& task) {
        if (teams_.empty() || teams_.back().task == task) {
            return;
        }
        Team& team = teams_.back();
        if (team.task && frames_.size() > team.base) {
            suspended_[*team.task].assign(frames_.begin() + static_cast<ptrdiff_t>(team.base),
                                          frames_.end());
            pop_to(team.base);
        }
        team = {task, frames_.size()};
        if (auto resumed =
                task ? suspended_.extract(*task) : typename decltype(suspended_)::node_type()) {
            for (const Frame& frame : resumed.mapped()) {
                push(frame);
            }
        }
    }

    void follow(const trace::ThreadTeamBegin& /*event*/) {
        teams_.push_back(teams_.empty() ? Team{} : teams_.back());
    }
    void follow(const trace::ThreadTeamEnd& /*event*/) {
        teams_.resize(std::max<size_t>(teams_.size(), 1) - 1);
    }
    void follow(const trace::ThreadTaskSwitch& event) {
        switch_task(event.generation == 0
                        ? std::nullopt
                        : std::optional(Task{event.team, event.creating_thread, event.generation}));
    }
    void follow(const trace::Metric& event) {
        if (state_ == State::Before && !counts_increments(event.metric)) {
            readings_[event.metric].assign(event.values.begin(), event.values.end());
        }
    }
    void follow(const trace::ProgramEnd& /*event*/) { pop_to(0); }
    void follow(const trace::RmaPut& event) {
        begin_copy(analysis::Artificial::CopyOut, event.bytes);
    }
    void follow(const trace::RmaGet& event) {
        begin_copy(analysis::Artificial::CopyIn, event.bytes);
    }
    void follow(const trace::RmaOpCompleteBlocking& /*event*/) {
        if (copy_) {
            leave(*std::exchange(copy_, std::nullopt));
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

    void begin_copy(analysis::Artificial direction, uint64_t bytes) {
        if (definitions_.locations[location_].kind == trace::LocationKind::Stream) {
            follow(trace::RmaOpCompleteBlocking{});
            copy_ = scene_.number_of(analysis::RegionKey::of(direction));
            facts_.bytes = bytes;
            push_call(*copy_, none<trace::ContextId>);
        }
    }

    const Scene& scene_;
    const trace::Definitions& definitions_;
    const LocationId location_;
    Writer& writer_;
    const analysis::TimeMap& correction_;
    const bool corrects_;
    const trace::AttributeRef id_key_ = definitions_.stack_id_attribute();
    const trace::AttributeRef bytes_key_ = definitions_.attribute(trace::attribute::bytes);
    std::span<const LaunchMark> marks_;
    trace::Ticks uncorrected_ = INT64_MIN;
    trace::Ticks ticks_ = INT64_MIN;
    Nanoseconds now_ = 0;
    Nanoseconds next_border_ = scene_.cut().from;
    State state_ = State::Before;
    CallFacts facts_;
    size_t sends_ = 0;
    size_t receives_ = 0;
    std::vector<Frame> frames_;
    std::vector<Frame> chain_;
    std::vector<Team> teams_;
    std::map<Task, std::vector<Frame>> suspended_;
    std::optional<RegionNumber> copy_;
    std::map<trace::MetricRef, std::vector<trace::TypedValue>> readings_;  // Ahead of the window.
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
