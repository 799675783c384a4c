// A location's samples, and the time for which none came.

#include "record/core/thread.h"

namespace waitscope::record {

// A sample stands for the time before it.
void Location::sample(const Registers& at) {
    // Thread by thread, hot lines are told apart until the tree has grown large.
    constexpr uint32_t most_nodes_with_lines = 1U << 14;
    const uint64_t time = now();
    if (is_paused_ || is_between_polls(time)) {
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
    check_for_absence(time);
    path_.follow(stack, tree_, file_);
    write_sample(time, path_.top().node, path_.top().depth, true);
}

void Location::write_sample(uint64_t time, uint32_t node, uint32_t depth, bool is_typical) {
    last_event_ = time;
    if (node == layout::no_node) {
        return;
    }
    if (!has_detour_ || take_detour()) {
        file_.write(time, trace::CallingContextSample{
                              trace::CallingContextRef{node}, path_.unwind_distance(depth), {}});
        write_counters(time);
    } else if (!is_paused_) {
        summary_->sample(time, node, is_typical);
    }
}

// No sample has come for a while. The thread has not run for all of it that its CPU time since
// the last sample does not explain.
void Location::write_absence(uint64_t time) {
    if (time < last_event_ || owner() != &this_thread || is_paused_ ||
        path_.entered().is(Frame::InRuntime)) {
        return;
    }
    const uint64_t quiet = time - last_event_;
    const uint64_t running = this_process.clock().ticks_in(this_thread.take_cpu_time());
    if (quiet > running + longest_quiet_ / 2) {
        const uint32_t depth = path_.top().depth;
        write_sample(time - running, node_for(Region::OffCpu, 0).number, depth + 1, false);
        path_.set_known_depth(depth);
    }
}

}  // namespace waitscope::record
