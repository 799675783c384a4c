#include "record/core/location.h"

#include "record/core/sampling.h"
#include "record/core/thread.h"

namespace waitscope::record {

Location* Location::create() {
    Location* location = PageMemory::make<Location>();
    if (location != nullptr) {
        // A forked child lacks the mapped files. It finds that the location has no owner.
        PageMemory::wipe_on_fork(location, sizeof(Location));
        location->number_ = this_process.add_thread();
    }
    return location;
}

void Location::open() {
    const Settings& settings = this_process.settings();
    was_opened_ = true;
    file_.open(number_);
    uses_contexts_ = settings.uses_contexts();
    code_epoch_ = this_process.code_epoch();
    last_event_ = now();
    if (settings.sample_rate > 0) {
        longest_quiet_ = this_process.clock().ticks_in(2 * sampling_period());
    }
    if (settings.is_summary != 0) {
        int error = 0;
        summary_ =
            Summary::create(number_, number_ == 0 ? this_process.loaded_at() : last_event_, error);
        if (summary_ == nullptr) {
            file_.stop(error);
        }
    }
}

void Location::close() {
    end_polls();
    file_.stop(0);
    if (summary_ != nullptr) {
        summary_->shrink(number_, tree_.size());
    }
    PageMemory::destroy(std::exchange(summary_, nullptr));
}

void Location::hand_to(Thread* thread) {
    owner_.store(thread, std::memory_order_release);
    if (thread != nullptr && !was_opened_) {
        open();
    }
    update_detour();
}

void Location::update_detour() {
    const Thread* thread = owner();
    const bool has_counters = thread != nullptr && thread->counters() != nullptr;
    has_detour_ = is_paused_ || polls_.count > 0 || summary_ != nullptr || has_counters;
    takes_stacks_ = this_process.settings().takes_stacks != 0 && !is_paused_;
}

bool Location::take_detour() {
    end_polls();
    return !is_paused_ && summary_ == nullptr;
}

bool Location::prepare_enter(uint64_t time, uint32_t current, uint32_t node) {
    const bool is_written = take_detour();
    if (is_written) {
        write_counters(time);
    } else if (!is_paused_) {
        summary_->enter(time, current, node);
    }
    return is_written;
}

bool Location::prepare_leave(uint64_t time, uint32_t node) {
    const bool is_written = take_detour();
    if (is_written) {
        write_counters(time);
    } else if (!is_paused_) {
        summary_->leave(time, path_.top().node, node, 1);
    }
    return is_written;
}

void Location::write_counters(uint64_t time) {
    if (owner() == &this_thread && this_thread.counters() != nullptr) {
        file_.write(time, trace::Metric{Counters::ref(), this_thread.counters()->read()});
    }
}

[[gnu::flatten]] void Location::take_stack(uint64_t time, const Registers& from) {
    const Stack stack = this_thread.unwinder().unwind_call(from, path_.entered().boundary);
    callers_boundary_ = stack.frames.empty() ? path_.entered().boundary : stack.innermost_cfa - 1;
    path_.keep_common(stack);
    check_for_absence(time);
    path_.follow(stack, tree_, file_);
}

void Location::skip_to(uint64_t time) {
    last_event_ = time;
    if (summary_ != nullptr && path_.entered_index() == 0) {
        summary_->skip_to(time);
    }
}

Frame& Location::enter_root(uintptr_t key) {
    Frame& root = path_.enter_silently(Region::OmpTask, key, 0);
    root.node = layout::no_node;
    root.depth = 0;
    path_.set_known_depth(0);
    return root;
}

void Location::leave_root() {
    path_.leave();
    path_.set_known_depth(path_.top().depth);
}

}  // namespace waitscope::record
