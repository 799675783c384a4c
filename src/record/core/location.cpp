#include "record/core/location.h"

#include "record/core/filter.h"
#include "record/core/sampling.h"
#include "record/core/thread.h"

namespace waitscope::record {
namespace {

// More time than this between two polls is work, and no part of a wait.
constexpr uint64_t longest_poll_gap = 2000;
// A loop that takes turns with two kinds of poll gives each of them stretches of this length.
constexpr uint64_t shortest_mixed_polls = 100'000;

}  // namespace

Location* Location::create() {
    Location* location = PageMemory::make<Location>();
    if (location != nullptr) {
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

void Location::take_stack(uint64_t time, const Registers& from) {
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

void Location::add_failed_poll(Region region, uint64_t start, uint64_t end, const Registers& from) {
    const Clock& clock = this_process.clock();
    const bool goes_on =
        polls_.count > 0 && start - polls_.end <= clock.ticks_in(longest_poll_gap) &&
        (region == polls_.region || end - polls_.start < clock.ticks_in(shortest_mixed_polls));
    if (goes_on) {
        ++polls_.count;
        polls_.end = end;
    } else if (!is_paused_) {
        arrive(start, from);
        polls_ = {1, start, end, enter(start, region).node, region};
        path_.leave();
        has_detour_ = true;
    }
    last_event_ = end;
}

void Location::end_polls() {
    if (polls_.count == 0) {
        return;
    }
    const trace::Attribute calls{layout::attribute::calls,
                                 {trace::ValueType::Uint64, polls_.count}};
    if (summary_ != nullptr) {
        summary_->leave(polls_.end, polls_.node, polls_.node, polls_.count);
    } else {
        write_counters(polls_.end);
        write_leave_event(polls_.end, polls_.node, {&calls, polls_.count > 1 ? 1U : 0U});
    }
    polls_.count = 0;
    update_detour();
}

// A sample stands for the time before it.
void Location::sample(const Registers& at) {
    // Thread by thread, hot lines are told apart until the tree has grown large.
    constexpr uint32_t most_nodes_with_lines = 1U << 14;
    const uint64_t time = now();
    const bool is_between_polls =
        polls_.count > 0 &&
        time - polls_.end <= this_process.clock().ticks_in(20 * longest_poll_gap);
    if (is_paused_ || is_between_polls) {
        return;
    }
    Unwinder& unwinder = this_thread.unwinder();
    const Stack stack =
        takes_stacks_ ? unwinder.unwind(at, path_.entered().boundary) : unwinder.top_frame(at.pc);
    if (stack.is_in_runtime) {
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
    if (time < last_event_ || owner() != &this_thread || is_paused_) {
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

// What is open is left before a pause and entered again after it, so the trace stays balanced.
void Location::set_paused(uint64_t time, bool is_paused) {
    if (is_paused == is_paused_) {
        return;
    }
    const uint32_t entered = path_.entered_index();
    for (uint32_t index = entered; is_paused && index > 0; index = path_[index].outer) {
        if (!path_[index].is(Frame::Silent)) {
            write_leave(time, path_[index].node);
        }
    }
    if (summary_ == nullptr) {
        write_always(time, trace::MeasurementOnOff{is_paused ? trace::MeasurementMode::Off
                                                             : trace::MeasurementMode::On});
    } else {
        end_polls();
        summary_->skip_to(time);
    }
    is_paused_ = is_paused;
    update_detour();
    last_event_ = time;
    path_.drop_stack();
    path_.set_known_depth(0);
    for (uint32_t index = 1; !is_paused && index <= entered; ++index) {
        const Frame& frame = path_[index];
        if (!frame.is(Frame::Silent) && frame.region != Region::Unwound &&
            frame.region != Region::UnknownCallers) {
            write_enter(time, frame.node, frame);
        }
    }
}

// The ticks' rate is known only roughly, so the wall clock is asked again before a border is due.
bool Location::is_outside_window() {
    const Settings& settings = this_process.settings();
    report_missed_border();
    const uint64_t real = nanoseconds_of(CLOCK_REALTIME);
    const uint64_t border = real < settings.window_from ? settings.window_from : settings.window_to;
    next_border_ = border > real ? border : UINT64_MAX;
    next_look_ = border > real && border != UINT64_MAX
                     ? now() + this_process.clock().ticks_in((border - real) / 10 * 9)
                     : UINT64_MAX;
    return real < settings.window_from || real >= settings.window_to;
}

// A location changes over only between calls and between parallel regions.
void Location::report_missed_border() const {
    constexpr uint64_t tolerable = 50'000'000;
    const Settings& settings = this_process.settings();
    const uint64_t real = nanoseconds_of(CLOCK_REALTIME);
    const uint64_t length = settings.window_from == 0 ? 0
                                                      : std::min(settings.window_to, real) -
                                                            std::min(settings.window_from, real);
    if (real > next_border_ && real - next_border_ > std::max(tolerable, length / 5)) {
        static constinit std::atomic<bool> is_reported = false;
        this_process.report_loss(is_reported,
                                 "a long call or parallel region lay across a border of the "
                                 "--window, so threads cover different times");
    }
}

void Location::catch_up() {
    const uint32_t epoch = this_process.epoch();
    if (!this_process.is_recording()) {
        file_.stop(this_process.journal_error());
    }
    if (const uint32_t code = this_process.code_epoch(); std::exchange(code_epoch_, code) != code) {
        tree_.forget();
        path_.drop_stack();
    }
    this_thread.catch_up();
    // A team pauses as one, between two parallel regions, or its members' events would not match.
    if (seat.crew == nullptr) {
        epoch_ = epoch;
        const bool is_outside = this_process.settings().has_window() && is_outside_window();
        set_paused(now(), is_outside || this_process.is_paused() || is_rank_filtered_out());
    }
}

}  // namespace waitscope::record
