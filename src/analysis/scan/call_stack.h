#pragma once

#include <vector>

#include "analysis/clocks/time_map.h"
#include "analysis/path_tree.h"
#include "analysis/scan/call_logger.h"
#include "analysis/scan/scan_context.h"

namespace waitscope::analysis {

// Follows a location's calls: builds its call paths, charges them time, and repairs bad nesting. It
// is the only code that does, so the profile, the timeline and the exports show the same calls.
class CallStack {
    struct Frame {
        Ticks enter;
        LocalPathId path;
        trace::RegionRef ref;
        CallId call;  // None until the call holds a point.
        uint32_t next_guess;
        trace::ContextId context;  // None unless it comes from an unwound stack.
        CallKind kind;
    };

public:
    static constexpr size_t max_depth = size_t{1} << 20;

    // The calls of a task or a thread that is not running. The first frame is no call: it is the
    // path that the others hang under.
    using Suspended = std::vector<Frame>;

    CallStack(const ScanContext& scan, const RegionCatalog& regions, const TimeMap* correction);

    // From now on, each call goes to the call log too. `events` counts the events as they are read.
    void keep_call_log(const uint64_t& events) { logger_.emplace(scan_.calls.call_log, events); }
    bool keeps_call_log() const { return logger_.has_value(); }

    Ticks now() const { return now_; }
    bool is_in_window() const { return is_in_window_; }

    // Lets time pass in the current call. Time never goes back.
    [[gnu::always_inline]] void advance(uint64_t timestamp) {
        const auto time = static_cast<Ticks>(timestamp - origin_);
        if (time < now_ || time > plain_until_) [[unlikely]] {
            advance_oddly(time);
        } else {
            now_ = time;
        }
    }

    // Programs repeat themselves: the calls that followed before are tried ahead of the table.
    [[gnu::always_inline]] void enter(trace::RegionRef region) {
        const Guess& guess = guesses_[top_->next_guess];
        const LocalPathId path = guess.regions[0] == region   ? guess.paths[0]
                                 : guess.regions[1] == region ? guess.paths[1]
                                                              : none<LocalPathId>;
        push(path != none<LocalPathId> ? path : correct_guess(region), region);
    }

    [[gnu::always_inline]] void leave(trace::RegionRef region) {
        if (top_->ref == region && region != none<trace::RegionRef>) [[likely]] {
            pop();
        } else {
            leave(regions_.key_of(region));
        }
    }

    // For regions that the trace has no ref for.
    void enter(RegionKey region);
    void leave(RegionKey region);
    void leave_program();
    void leave_all() {
        while (!is_empty()) {
            pop();
        }
    }
    // Makes an unwound stack the current one. Its innermost `new_frames` were entered anew.
    void unwind_to(trace::ContextId context, uint32_t new_frames);
    // The same for a call that begins now, and is the innermost of at least one new frame.
    [[gnu::always_inline]] void enter(trace::ContextId context, uint32_t new_frames) {
        const trace::CallingContext& frame = contexts_[context];
        if (new_frames == 1 && frame.parent == top_->context) {
            enter(frame.region);
            top_->context = context;
        } else {
            unwind_to(context, new_frames);
            --scan_.calls.paths[top_->path].sightings;
        }
    }

    // Ends the calls that samples have found inside that one.
    [[gnu::always_inline]] void return_to(trace::ContextId context) {
        if (context != top_->context) [[unlikely]] {
            unwind_to(context, 0);
        }
    }

    // `context` must be the current one.
    [[gnu::always_inline]] void leave(trace::ContextId context) {
        if (top_->call != none<CallId>) {
            scan_.calls.paths[top_->path].site.add(context, now_ - top_->enter);
        }
        pop();
        return_to(contexts_[context].parent);
    }

    // Events up to this time were delayed by the recorder, and are not out of order.
    void excuse_until(uint64_t timestamp);

    // Runs other calls, and returns those that were running.
    Suspended switch_to(Suspended frames);
    Suspended empty_stack_under(LocalPathId base) const;
    LocalPathId child(LocalPathId parent, RegionKey region);

    bool is_empty() const { return top_ == frames_.data(); }
    CallKind kind() const { return top_->kind; }
    Ticks enter_time() const { return top_->enter; }
    LocalPathId path() const { return top_->path; }
    CallId call() const { return top_->call; }
    // The current path, or a stand-in outside all calls.
    LocalPathId any_path();

    // A new point in the current call.
    [[gnu::always_inline]] LocalPoint mark() {
        if (top_->call == none<CallId>) {
            top_->call = add_call(top_->enter, top_->path);
        }
        return {top_->call, next_order_++};
    }

    // A new point in a call of its own that takes no time.
    LocalPoint mark_instant();
    SyncPoint here(LocalPoint point) const { return {scan_.location, point}; }

    // For time that belongs elsewhere than to the current call: that since the last Enter or Leave.
    Ticks take_uncharged_time() { return now_ - std::exchange(charged_until_, now_); }
    // Charges a path other than the current one, or time other than the latest.
    [[gnu::always_inline]] void spend(LocalPathId path, Ticks from, Ticks until) {
        charge(path, until - from);
        if (logger_) {
            logger_->spent(path, from, until);
        }
    }

    [[gnu::always_inline]] void spend_uncharged_time(LocalPathId path) {
        spend(path, std::exchange(charged_until_, now_), now_);
    }

    // For time that is not drawn as a call: that of an idle stream.
    [[gnu::always_inline]] void charge(LocalPathId path, Ticks time) {
        Ticks& pending = pending_[path];
        // Without a branch, since it could not be predicted.
        touched_[touched_count_] = path;
        touched_count_ += static_cast<size_t>(pending == 0) & static_cast<size_t>(time > 0);
        pending += time;
    }
    // Keeps the time since the last checkpoint out of the time log.
    void skip_logging();

    // "rank 3 at 1.250000 s"
    std::string where() const;

    // Ends the calls that are still open.
    void finish();

private:
    void follow_window(Ticks time);

    // Far enough from overflow that differences, and sums of a few, are safe.
    static constexpr Ticks latest_time = Ticks{1} << 58;

    struct Guess {
        trace::RegionRef regions[2] = {};
        LocalPathId paths[2] = {none<LocalPathId>, none<LocalPathId>};
    };

    // Each path has a guess for its first callee, and one for the call that comes after it.
    static uint32_t guess_inside(LocalPathId path) { return 2 * raw(path) + 2; }
    static uint32_t guess_after(LocalPathId path) { return 2 * raw(path) + 3; }

    struct Edge {
        LocalPathId parent;
        trace::RegionRef region;

        bool operator==(const Edge&) const = default;
    };

    [[gnu::always_inline]] void charge_current_call() {
        if (!is_empty()) [[likely]] {
            spend_uncharged_time(top_->path);
            return;
        }
        charged_until_ = now_;
        if (logger_) {
            logger_->outside(top_->path);
        }
    }

    [[gnu::always_inline]] void push(LocalPathId id, trace::RegionRef ref) {
        charge_current_call();
        top_->next_guess = guess_after(id);
        if (top_ == &frames_.back()) [[unlikely]] {
            make_room();
        }
        LocalPath& path = scan_.calls.paths[id];
        path.visits += is_in_window_ ? 1 : 0;
        if (logger_) {
            logger_->entered(id, now_);
        }
        *++top_ = {now_,
                   id,
                   ref,
                   none<CallId>,
                   guess_inside(id),
                   none<trace::ContextId>,
                   path.traits.kind};
    }

    [[gnu::always_inline]] void pop() {
        spend_uncharged_time(top_->path);
        if (top_->call != none<CallId>) {
            scan_.calls.synchronising[top_->call].leave = now_;
        }
        --top_;
    }

    size_t depth() const { return top_ - frames_.data(); }
    RegionTraits traits_of(LocalPathId parent, RegionKey region) const;
    CallId add_call(Ticks enter, LocalPathId path);
    void write_log();
    void advance_oddly(Ticks time);
    LocalPathId correct_guess(trace::RegionRef region);
    void make_room();
    LocalPathId add_child(trace::RegionRef region);
    void abandon_top();
    void note_unbalanced(RegionKey region, std::string_view what);
    [[noreturn]] void refuse(std::string_view what, size_t limit) const;

    const RegionCatalog& regions_;
    const TimeMap* correction_;
    const ScanContext scan_;
    const IdVector<trace::ContextId, trace::CallingContext>& contexts_ =
        scan_.partition.definitions().contexts;
    const uint64_t origin_;
    std::optional<CallLogger> logger_;

    Ticks now_ = -latest_time;
    // Later times take the slow path: at first all, and always all if they are to be corrected.
    Ticks plain_until_ = INT64_MIN;
    bool has_begun_ = false;
    Ticks charged_until_ = 0;
    Ticks excused_from_ = latest_time;
    Ticks excused_until_ = -latest_time;
    uint32_t next_order_ = 0;
    std::vector<Frame> frames_;
    Frame* top_;
    IdVector<LocalPathId, Ticks> pending_;  // Since the last checkpoint.
    std::vector<LocalPathId> touched_;      // The paths that have such time, and one more place.
    size_t touched_count_ = 0;
    std::vector<Guess> guesses_;
    std::vector<trace::ContextId> unwound_;
    PathTree<LocalPathId> tree_;
    FlatMap<Edge, LocalPathId> children_{32};  // Saves looking up the ref and then the path.
    bool is_in_window_ = true;
    bool has_reached_window_ = false;
};

}  // namespace waitscope::analysis
