// A location's samples, and the time for which none came.

#include "record/core/thread.h"

namespace waitscope::record {

// A sample stands for the time before it.
void CallRecorder::sample(const Registers& at) {
    // Samples tell a function's lines apart only until the thread's tree has this many nodes.
    constexpr uint32_t most_nodes_with_lines = 1U << 14;
    const uint64_t time = now();
    if (is_paused() || output_.polls().is_interrupted_at(time)) {
        return;
    }
    Unwinder& unwinder = this_thread.unwinder();
    const Stack stack =
        takes_stacks_ ? unwinder.unwind(at, path_.entered().boundary) : unwinder.top_frame(at.pc);
    if (stack.is_in_recorder || (stack.is_in_runtime && this_thread.locking_since != 0)) {
        return;
    }
    if (tree_.size() > most_nodes_with_lines) {
        unwinder.round_to_function();
    }
    path_.keep_common(stack);
    check_for_off_cpu_time(time);
    path_.follow(stack, tree_, output_.file());
    output_.write_sample(time, path_.top().node, path_.top().depth, path_, true);
}

// Samples are timed by CPU time, so a long gap without one means that the thread did not run. It
// was off the CPU for the part of the gap that its CPU time since the last sample does not explain.
void CallRecorder::write_off_cpu_sample(uint64_t time) {
    if (time < output_.last_event_time() || output_.owner() != &this_thread || is_paused() ||
        path_.entered().is(Frame::InRuntime)) {
        return;
    }
    const uint64_t gap = time - output_.last_event_time();
    const uint64_t running = this_process.clock().ticks_in(this_thread.take_cpu_time());
    if (gap > running + longest_gap_on_cpu_ / 2) {
        const uint32_t depth = path_.top().depth;
        const uint32_t node = node_for(Region::OffCpu, 0).number;
        output_.write_sample(time - running, node, depth + 1, path_, false);
        path_.set_known_depth(depth);
    }
}

}  // namespace waitscope::record
