#include "archive/last_events.h"

#include <cmath>

#include "codec/encoder.h"

namespace waitscope::archive {
namespace {

namespace layout = record::layout;
namespace attribute_ref = trace::attribute_ref;
using trace::ValueType;
using trace::stopped::Habit;

void add_pending(const layout::LiveHeader& header, uint64_t time, codec::ChunkEncoder<>& out) {
    if (header.pending_at != header.committed) {
        return;
    }
    const size_t count = std::min<size_t>(header.pending_count, layout::most_pending);
    for (const layout::Pending& pending : std::span(header.pending, count)) {
        const trace::Attribute attributes[] = {
            {attribute_ref::peer, {ValueType::Uint32, pending.peer}},
            {attribute_ref::tag, {ValueType::Uint32, pending.tag}},
            {attribute_ref::comm, {ValueType::Comm, pending.comm}}};
        out.append(time,
                   trace::ParameterUnsignedInt{trace::parameter_ref::pending,
                                               static_cast<uint64_t>(pending.kind)},
                   std::span(attributes).first(pending.comm == layout::no_comm ? 2 : 3));
    }
}

// It stands for the time for which the thread has been blocked.
void add_sighted_sample(const ThreadState& state, uint64_t time, codec::ChunkEncoder<>& out) {
    const auto count = static_cast<uint32_t>(state.sighted_nodes.size());
    const auto innermost = static_cast<uint32_t>(state.header.node_count) + count - 1;
    out.append(time,
               trace::CallingContextSample{trace::CallingContextRef{innermost}, count + 1, {}});
}

void add_stop(const ThreadState& state, const Parting& parting, uint64_t time,
              codec::ChunkEncoder<>& out) {
    constexpr uint64_t longest_gap_between_polls = 50'000'000;
    const layout::Position& position = state.header.position;
    const auto nanoseconds = [&](uint64_t from, uint64_t to) -> uint64_t {
        return to > from ? std::llround((to - from) / parting.ticks_per_nanosecond) : 0;
    };
    Habit habit = Habit::None;
    if (!state.sighted_nodes.empty()) {
        habit = Habit::InKernel;
    } else if (position.polled_at > position.progressed_at &&
               nanoseconds(position.polled_at, position.since) < longest_gap_between_polls) {
        habit = Habit::Polls;
    }
    const uint64_t arrival = std::max({position.since, position.progressed_at, position.polled_at});
    const trace::Attribute attributes[] = {
        {attribute_ref::in_place, {ValueType::Uint64, nanoseconds(arrival, time)}},
        {attribute_ref::without_progress,
         {ValueType::Uint64, nanoseconds(position.progressed_at, time)}},
        {attribute_ref::habit, {ValueType::Uint32, static_cast<uint32_t>(habit)}}};
    out.append(time,
               trace::ParameterUnsignedInt{trace::parameter_ref::stopped,
                                           static_cast<uint64_t>(parting.last_sign->life)},
               attributes);
}

}  // namespace

uint64_t valid_until(const layout::LiveHeader& header, const LastSign& of_process) {
    const layout::Heartbeat& beat = header.heartbeat;
    return beat.is_stalled != 0 || beat.interval == 0 ? of_process.ticks : beat.ticks;
}

LastEvents last_events_of(const ThreadState& state, const Parting& parting, uint64_t time) {
    std::vector<uint8_t> chunk(4096);
    codec::ChunkEncoder<> out(chunk);
    const bool was_stopped = parting.last_sign && state.is_open();
    if (was_stopped) {
        time = std::max(time, valid_until(state.header, *parting.last_sign));
    }
    if (was_stopped && parting.has_contexts && !state.sighted_nodes.empty()) {
        add_sighted_sample(state, time, out);
    }
    add_pending(state.header, time, out);
    if (was_stopped) {
        add_stop(state, parting, time, out);
    }
    return {
        {chunk.data() + codec::chunk_header_size, chunk.data() + out.used()}, out.events(), time};
}

}  // namespace waitscope::archive
