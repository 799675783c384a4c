#pragma once

#include <vector>

#include "analysis/partition.h"
#include "analysis/path_tree.h"

namespace waitscope::analysis {

// Follows a location's calls: builds its call paths, charges them time, and repairs bad nesting.
class CallStack {
public:
    static constexpr size_t max_depth = size_t{1} << 20;

    CallStack(const Partition& partition, const RegionCatalog& regions, Timeline& timeline);

    Ticks now() const { return now_; }

    // Lets time pass in the current call. Time never goes back.
    void advance(uint64_t timestamp) {
        const auto time = static_cast<Ticks>(timestamp - origin_);
        if (time < now_ || time > latest_time) [[unlikely]] {
            advance_oddly(time);
        } else {
            now_ = time;
        }
    }

    // Programs repeat themselves: the call that followed last time is tried before the table.
    void enter(trace::RegionRef region) {
        Guess& guess = guesses_[top_->next_guess];
        if (guess.region != region || guess.path == none<LocalPathId>) [[unlikely]] {
            push(correct_guess(region), region);
        } else {
            push(guess.path, region);
        }
    }

    void leave(trace::RegionRef region) {
        if (top_->ref == region && region != none<trace::RegionRef>) [[likely]] {
            pop();
        } else {
            leave_by_ref(region);
        }
    }

    // For regions that the trace has no ref for.
    void enter(RegionKey region);
    void leave(RegionKey region);
    void leave_program();
    // Events up to this time were delayed by the recorder, and are not out of order.
    void excuse_until(uint64_t timestamp);

    CallKind kind() const { return top_->kind; }
    Ticks enter_time() const { return top_->enter; }

    // A new point in the current call.
    [[gnu::always_inline]] Point mark() {
        if (top_->call == none<CallId>) {
            top_->call = timeline_.calls.next_id();
            timeline_.calls.emplace_back() = {top_->enter, now_, top_->path, top_->kind};
        }
        return {top_->call, next_order_++};
    }

    // A new point in a call of its own that takes no time, for a record outside its proper call.
    Point mark_instant();

    // "rank 3 at 1.250000 s"
    std::string where() const;

    // Ends the calls that are still open.
    void finish();

private:
    // Far enough from overflow that differences, and sums of a few, are safe.
    static constexpr Ticks latest_time = Ticks{1} << 60;

    struct Frame {
        Ticks enter;
        LocalPathId path;
        trace::RegionRef ref;
        CallId call;  // None until the call holds a point.
        uint32_t next_guess;
        CallKind kind;
    };

    struct Guess {
        trace::RegionRef region{};
        LocalPathId path = none<LocalPathId>;
    };

    // Each path has a guess for its first callee, and one for the call that comes after it.
    static uint32_t guess_inside(LocalPathId path) { return 2 * raw(path) + 1; }
    static uint32_t guess_after(LocalPathId path) { return 2 * raw(path) + 2; }

    struct Edge {
        LocalPathId parent;
        trace::RegionRef region;

        bool operator==(const Edge&) const = default;
    };

    void charge_time() {
        if (top_->path != none<LocalPathId>) [[likely]] {
            timeline_.paths[top_->path].time += now_ - charged_until_;
        }
        charged_until_ = now_;
    }

    void push(LocalPathId id, trace::RegionRef ref) {
        charge_time();
        top_->next_guess = guess_after(id);
        if (top_ == &frames_.back()) [[unlikely]] {
            make_room();
        }
        LocalPath& path = timeline_.paths[id];
        ++path.visits;
        *++top_ = {now_, id, ref, none<CallId>, guess_inside(id), path.traits.kind};
    }

    void pop() {
        charge_time();
        if (top_->call != none<CallId>) {
            timeline_.calls[top_->call].leave = now_;
        }
        --top_;
    }

    size_t depth() const { return top_ - frames_.data(); }
    void advance_oddly(Ticks time);
    LocalPathId correct_guess(trace::RegionRef region);
    void make_room();
    LocalPathId add_child(trace::RegionRef region);
    LocalPathId child(LocalPathId parent, RegionKey region);
    void leave_by_ref(trace::RegionRef region);
    void note_unbalanced(RegionKey region, std::string_view what);

    const Partition& partition_;
    const RegionCatalog& regions_;
    Timeline& timeline_;
    const uint64_t origin_;

    Ticks now_ = latest_time + 1;  // Sends the first event down the slow path.
    Ticks charged_until_ = 0;
    Ticks excused_from_ = latest_time;
    Ticks excused_until_ = -latest_time;
    uint32_t next_order_ = 0;
    std::vector<Frame> frames_;  // The first stands for "outside any call".
    Frame* top_;
    std::vector<Guess> guesses_{1};
    PathTree<LocalPathId> tree_;
    FlatMap<Edge, LocalPathId> children_;  // Saves looking up the ref and then the path.
};

}  // namespace waitscope::analysis
