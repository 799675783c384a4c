// How a location stops and goes on recording.

#include "record/core/call_recorder.h"

namespace waitscope::record {

// Open regions are left before a pause and entered again after it, so the trace stays balanced.
void CallRecorder::set_paused(uint64_t time, bool is_paused) {
    if (is_paused == output_.is_paused()) {
        return;
    }
    if (is_paused) {
        write_leaves_of_open_frames(time);
    }
    if (!output_.is_summary()) {
        check_for_off_cpu_time(time);
    }
    output_.write_pause(time, is_paused);
    set_paused_silently(is_paused);
    output_.set_last_event_time(time);
    path_.drop_stack();
    path_.set_known_depth(0);
    if (!is_paused) {
        write_enters_of_open_frames(time);
    }
}

void CallRecorder::set_paused_silently(bool is_paused) {
    output_.set_paused(is_paused);
    takes_stacks_ = this_process.settings().takes_stacks != 0 && !is_paused;
}

void CallRecorder::write_leaves_of_open_frames(uint64_t time) {
    for (uint32_t index = path_.entered_index(); index > 0; index = path_[index].outer) {
        if (!path_[index].is(Frame::Silent)) {
            output_.write_leave(time, path_[index].node, path_);
        }
    }
}

void CallRecorder::write_enters_of_open_frames(uint64_t time) {
    for (uint32_t index = 1; index <= path_.entered_index(); ++index) {
        const Frame& frame = path_[index];
        if (!frame.is(Frame::Silent) && frame.region != Region::Unwound &&
            frame.region != Region::UnknownCallers) {
            output_.write_enter(time, frame.node, frame, path_);
        }
    }
}

}  // namespace waitscope::record
