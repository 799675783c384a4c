#include "record/core/event_output.h"

#include "record/core/thread.h"

namespace waitscope::record {

void EventOutput::open(uint32_t location, LocationClock& clock) {
    const Settings& settings = this_process.settings();
    file_.open(location);
    uses_contexts_ = settings.uses_contexts();
    last_event_time_ = clock.now();
    if (settings.is_summary != 0) {
        int error = 0;
        const uint64_t start = location == 0 ? this_process.loaded_at() : last_event_time_;
        summary_ = Summary::create(location, start, error);
        if (summary_ == nullptr) {
            file_.stop(error);
        }
    }
    update_needs_slow_path();
}

void EventOutput::close(uint32_t location, uint32_t nodes) {
    end_polls();
    file_.stop(0);
    if (summary_ != nullptr) {
        summary_->shrink(location, nodes);
    }
    PageMemory::destroy(std::exchange(summary_, nullptr));
}

void EventOutput::set_owner(Thread* thread) {
    owner_.store(thread, std::memory_order_release);
    update_needs_slow_path();
}

void EventOutput::set_paused(bool is_paused) {
    is_paused_ = is_paused;
    update_needs_slow_path();
}

void EventOutput::write_pause(uint64_t time, bool is_paused) {
    using Mode = trace::MeasurementMode;
    end_polls();
    if (summary_ == nullptr) {
        file_.write(time, trace::MeasurementOnOff{is_paused ? Mode::Off : Mode::On});
    } else {
        summary_->skip_to(time);
    }
}

void EventOutput::write_sample(uint64_t time, uint32_t node, uint32_t depth, CallPath& path,
                               bool is_typical) {
    last_event_time_ = time;
    if (node == layout::no_node) {
        return;
    }
    if (!needs_slow_path_ || prepare_event()) {
        file_.write(time, trace::CallingContextSample{
                              trace::CallingContextRef{node}, path.unwind_distance(depth), {}});
        write_counters(time);
    } else if (!is_paused_) {
        summary_->sample(time, node, is_typical);
    }
}

void EventOutput::update_needs_slow_path() {
    const Thread* thread = owner();
    const bool has_counters = thread != nullptr && thread->counters() != nullptr;
    needs_slow_path_ = is_paused_ || polls_.count > 0 || summary_ != nullptr || has_counters;
}

bool EventOutput::prepare_event() {
    end_polls();
    return !is_paused_ && summary_ == nullptr;
}

bool EventOutput::prepare_enter(uint64_t time, uint32_t caller, uint32_t node) {
    const bool is_written = prepare_event();
    if (is_written) {
        write_counters(time);
    } else if (!is_paused_) {
        summary_->enter(time, caller, node);
    }
    return is_written;
}

bool EventOutput::prepare_leave(uint64_t time, uint32_t node, const CallPath& path) {
    const bool is_written = prepare_event();
    if (is_written) {
        write_counters(time);
    } else if (!is_paused_) {
        summary_->leave(time, path.top().node, node, 1);
    }
    return is_written;
}

void EventOutput::write_counters(uint64_t time) {
    if (owner() == &this_thread && this_thread.counters() != nullptr) {
        file_.write(time, trace::Metric{Counters::ref(), this_thread.counters()->read()});
    }
}

void EventOutput::write_leave_of_polls() {
    const trace::Attribute calls{trace::attribute_ref::calls,
                                 {trace::ValueType::Uint64, polls_.count}};
    if (summary_ != nullptr) {
        summary_->leave(polls_.end, polls_.node, polls_.node, polls_.count);
    } else {
        write_counters(polls_.end);
        write_leave_event(polls_.end, polls_.node, {&calls, polls_.count > 1 ? 1U : 0U});
    }
    polls_.count = 0;
    update_needs_slow_path();
}

}  // namespace waitscope::record
