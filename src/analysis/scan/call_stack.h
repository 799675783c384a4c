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

    void enter(trace::RegionRef region) {
        const LocalPathId* known = children_.find({top_.path, region});
        push(known != nullptr ? *known : add_child(region), region);
    }

    void leave(trace::RegionRef region) {
        if (top_.ref == region && region != none<trace::RegionRef>) [[likely]] {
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

    CallKind kind() const { return top_.kind; }
    Ticks enter_time() const { return top_.enter; }

    // A new point in the current call.
    Point mark() {
        if (top_.call == none<CallId>) {
            top_.call = timeline_.calls.add({top_.enter, now_, top_.path, top_.kind});
        }
        return {top_.call, next_order_++};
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
        CallKind kind;
    };

    struct Edge {
        LocalPathId parent;
        trace::RegionRef region;

        bool operator==(const Edge&) const = default;
    };

    void charge_time() {
        if (top_.path != none<LocalPathId>) [[likely]] {
            timeline_.paths[top_.path].time += now_ - charged_until_;
        }
        charged_until_ = now_;
    }

    void push(LocalPathId id, trace::RegionRef ref) {
        charge_time();
        if (callers_.size() == callers_.capacity()) [[unlikely]] {
            make_room();
        }
        callers_.push_back(top_);
        LocalPath& path = timeline_.paths[id];
        ++path.visits;
        top_ = {now_, id, ref, none<CallId>, path.traits.kind};
    }

    void pop() {
        charge_time();
        if (top_.call != none<CallId>) {
            timeline_.calls[top_.call].leave = now_;
        }
        top_ = callers_.back();
        callers_.pop_back();
    }

    void advance_oddly(Ticks time);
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
    Frame top_{0, none<LocalPathId>, none<trace::RegionRef>, none<CallId>, CallKind::Other};
    std::vector<Frame> callers_;
    PathTree<LocalPathId> tree_;
    FlatMap<Edge, LocalPathId> children_;  // Saves looking up the ref and then the path.
};

}  // namespace waitscope::analysis
