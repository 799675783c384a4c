#include "record/core/call_path.h"

namespace waitscope::record {

void CallPath::keep_common(const Stack& stack) {
    uint32_t next = entered_ + 1;
    size_t left = stack.frames.size();
    const bool was_whole = next > top_ || frames_[next].region != Region::UnknownCallers;
    if (was_whole == stack.is_whole) {
        next += stack.is_whole ? 0 : 1;
        for (; left > 0 && next <= top_ && frames_[next].address == stack.frames[left - 1].address;
             --left) {
            ++next;
        }
    }
    const bool has_moved_on = was_whole == stack.is_whole && left > 0 && next <= top_ &&
                              frames_[next].function == stack.frames[left - 1].function;
    common_ = next - 1;
    uncommon_ = static_cast<uint32_t>(left);
    cut_to(has_moved_on ? next : common_);
}

void CallPath::follow(const Stack& stack, CallTree& tree, EventFile& file) {
    top_ = common_;
    if (!stack.is_whole && top_ == entered_) {
        push(Region::UnknownCallers, {}, tree, file);
    }
    for (size_t index = uncommon_; index-- > 0;) {
        push(Region::Unwound, stack.frames[index], tree, file);
    }
}

void CallPath::push(Region region, StackFrame frame, CallTree& tree, EventFile& file) {
    const uint32_t node =
        tree.node({top().node, region, frame.address}, frame.function, file).number;
    const uint32_t depth = top().depth + 1;
    frames_[++top_] = {frame.address, frame.function, 0, 0, node, region, depth, entered_, 0};
}

}  // namespace waitscope::record
