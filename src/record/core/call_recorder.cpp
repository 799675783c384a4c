#include "record/core/call_recorder.h"

#include "record/core/sampling.h"
#include "record/core/thread.h"

namespace waitscope::record {

void CallRecorder::open(uint32_t location) {
    const Settings& settings = this_process.settings();
    output_.open(location, clock_);
    position().progressed_at = output_.last_event_time();
    takes_stacks_ = settings.takes_stacks != 0 && !is_paused();
    if (settings.sample_rate > 0) {
        location_ = location;
        sampling_period_ = this_process.clock().ticks_in(sampling_period());
        longest_unchecked_gap_ = this_process.clock().ticks_in(unchecked_when_quiet);
    }
}

void CallRecorder::forget_addresses() {
    tree_.forget();
    path_.drop_stack();
}

// Within an entered call, as in a parallel region, the path has the script's frames already.
bool CallRecorder::add_python_frames(Stack& stack, bool is_interrupted) const {
    const bool is_at_root = path_.entered_index() == 0 || path_.entered().region == Region::Thread;
    return this_thread.python_stack() == nullptr || !(stack.is_called_by_python || is_at_root) ||
           this_thread.python_stack()->add_callers(stack, is_interrupted);
}

[[gnu::flatten]] void CallRecorder::take_stack(uint64_t time, const Registers& from) {
    Stack stack = this_thread.unwinder().unwind_call(from, path_.entered().boundary);
    callers_boundary_ = stack.frames.empty() ? path_.entered().boundary : stack.innermost_cfa - 1;
    add_python_frames(stack, false);
    path_.keep_common(stack);
    check_for_off_cpu_time(time);
    path_.follow(stack, tree_, output_.file());
}

void CallRecorder::skip_to(uint64_t time) {
    drop_off_cpu_time(time - output_.last_event_time());
    output_.set_last_event_time(time);
    if (path_.entered_index() == 0) {
        output_.skip_in_summary(time);
    }
}

Frame& CallRecorder::enter_task_root(uintptr_t key) {
    Frame& root = path_.enter_silently(Region::OmpTask, key, 0);
    root.node = layout::no_node;
    root.depth = 0;
    path_.set_known_depth(0);
    return root;
}

void CallRecorder::leave_task_root() {
    path_.leave();
    path_.set_known_depth(path_.top().depth);
    position().node = path_.top().node;
}

void CallRecorder::add_failed_poll(Region region, uint64_t start, uint64_t end,
                                   const Registers& from) {
    if (!output_.polls().extend(region, start, end) && !is_paused()) {
        arrive(start, from);
        output_.begin_polls({1, start, end, enter(start, region).node, region});
        path_.leave();
    }
    position().polled_at = end;
    drop_off_cpu_time(end - start);
    output_.set_last_event_time(end);
}

}  // namespace waitscope::record
