// A location's samples, and the time for which none came.

#include "record/core/thread.h"

namespace waitscope::record {
namespace {

uint64_t less_or_zero(uint64_t whole, uint64_t part) {
    return whole - std::min(whole, part);
}

}  // namespace

// A sample stands for the time before it.
void CallRecorder::sample(const Registers& at) {
    // Samples tell a function's lines apart only until the thread's tree has this many nodes.
    constexpr uint32_t most_nodes_with_lines = 1U << 14;
    const uint64_t time = now();
    if (is_paused() || this_thread.awaits_gil_since != 0 ||
        output_.polls().is_interrupted_at(time)) {
        return;
    }
    Unwinder& unwinder = this_thread.unwinder();
    Stack stack =
        takes_stacks_ ? unwinder.unwind(at, path_.entered().boundary) : unwinder.top_frame(at.pc);
    if (stack.is_in_recorder || (stack.is_in_runtime && this_thread.locking_since != 0)) {
        return;
    }
    if (tree_.size() > most_nodes_with_lines) {
        unwinder.round_to_function();
    }
    if (takes_stacks_ && !add_python_frames(stack, true)) {
        return;
    }
    path_.keep_common(stack);
    write_off_cpu_time(time);
    path_.follow(stack, tree_, output_.file());
    output_.write_sample(time, path_.top().node, path_.top().depth, path_, true);
    move_to(path_.top().node, time);
}

// The kernel only tells how long the thread did not run since the last check. Every long gap
// between two events is checked, so that time lies in this one, as far as it fits.
void CallRecorder::write_off_cpu_time(uint64_t time) {
    if (time < output_.last_event_time() || output_.owner() != &this_thread) {
        return;
    }
    const Clock& clock = this_process.clock();
    const uint64_t gap = time - output_.last_event_time();
    const bool is_in_runtime = path_.entered().is(Frame::InRuntime);
    // The event's time may be long past, as when a call is written only after it has returned. Then
    // the time may as well lie in the next gap.
    const bool is_past = clock.now() > time + longest_unchecked_gap_;
    const CpuWatch::Use use = this_thread.cpu().take();
    cores_.look(location_);

    const uint64_t running = clock.ticks_in(use.running);
    const uint64_t all_runnable =
        clock.ticks_in(use.runnable) + std::exchange(runnable_in_next_gap_, 0);
    const uint64_t runnable = std::min(all_runnable, is_past ? less_or_zero(gap, running) : gap);
    if (is_past) {
        runnable_in_next_gap_ = all_runnable - runnable;
    } else {
        choose_unchecked_gap(time, use, all_runnable - runnable);
    }
    if (is_paused() || (is_in_runtime && runnable == 0)) {
        return;
    }
    if (is_in_runtime) {
        output_.write(time, trace::ParameterUnsignedInt{trace::parameter_ref::cpu_wait, runnable},
                      {});
        return;
    }
    // Samples are timed by CPU time, so the thread has run for at most one period of the gap.
    const uint64_t blocked =
        std::min(clock.ticks_in(use.blocked),
                 less_or_zero(gap - runnable, std::min(running, sampling_period_)));
    write_pseudo_sample(Region::OffCpu, blocked >= sampling_period_ ? blocked : 0);
    write_pseudo_sample(Region::Runnable, runnable);
}

void CallRecorder::write_pseudo_sample(Region region, uint64_t ticks) {
    if (ticks > 0) {
        const uint32_t depth = path_.top().depth;
        const uint32_t node = node_for(region, 0).number;
        output_.write_sample(output_.last_event_time() + ticks, node, depth + 1, path_, false);
        path_.set_known_depth(depth);
    }
}

// Time without a core that does not fit into its gap was lost in short ones, which were not
// checked.
void CallRecorder::choose_unchecked_gap(uint64_t time, const CpuWatch::Use& use,
                                        uint64_t unplaced) {
    constexpr uint64_t memory = 200'000'000;
    const Clock& clock = this_process.clock();
    const bool was_contended = time < contended_until_;
    const uint64_t lost = was_contended ? clock.ticks_in(use.runnable) : unplaced;
    if (lost > clock.ticks_in(use.elapsed) / 16) {
        contended_until_ = time + clock.ticks_in(memory);
    }
    longest_unchecked_gap_ =
        clock.ticks_in(time < contended_until_ ? unchecked_when_contended : unchecked_when_quiet);
}

// For time that is no part of the program's work, so that it is not charged to the next gap.
void CallRecorder::drop_off_cpu_time(uint64_t gap) {
    if (gap > longest_unchecked_gap_ && output_.owner() == &this_thread) {
        this_thread.cpu().take();
    }
}

}  // namespace waitscope::record
