#include "analysis/scan/call_stack.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace waitscope::analysis {

CallStack::CallStack(const Partition& partition, const RegionCatalog& regions, Timeline& timeline)
    : partition_(partition),
      regions_(regions),
      timeline_(timeline),
      origin_(partition.definitions().global_offset),
      frames_(32, {0, none<LocalPathId>, none<trace::RegionRef>, none<CallId>, 0, CallKind::Other}),
      top_(frames_.data()) {}

std::string CallStack::where() const {
    return fmt::format("{} at {:.6f} s", partition_.name_of(timeline_.location),
                       partition_.definitions().seconds(static_cast<double>(now_)));
}

void CallStack::advance_oddly(Ticks time) {
    if (now_ > latest_time) {
        now_ = std::clamp(time, -latest_time, latest_time);
        timeline_.first_time = now_;
        charged_until_ = now_;
    } else if (time < excused_from_ || now_ > excused_until_ || time > latest_time) {
        timeline_.problems.note(ProblemKind::TimeOrder, [&] { return where(); });
    }
}

void CallStack::excuse_until(uint64_t timestamp) {
    excused_from_ = now_;
    advance(timestamp);
    excused_until_ = now_;
}

void CallStack::make_room() {
    if (frames_.size() >= max_depth) {
        throw Error(fmt::format("calls on {} nest more than {} deep, which is waitscope's limit",
                                partition_.name_of(timeline_.location),
                                with_separators(max_depth)));
    }
    const size_t current = depth();
    frames_.resize(2 * frames_.size());
    top_ = &frames_[current];
}

LocalPathId CallStack::child(LocalPathId parent, RegionKey region) {
    const LocalPathId id = tree_.child(parent, region);
    if (id == timeline_.paths.next_id()) {
        timeline_.paths.push_back({parent, region, regions_.traits(region)});
        guesses_.resize(guess_after(id) + 1);
    }
    return id;
}

LocalPathId CallStack::add_child(trace::RegionRef ref) {
    const RegionKey region = regions_.key_of(ref);
    if (region.origin == RegionKey::Origin::Undefined) {
        timeline_.problems.note(ProblemKind::UndefinedReference,
                                [&] { return fmt::format("region {} on {}", raw(ref), where()); });
    }
    return children_[{top_->path, ref}] = child(top_->path, region);
}

LocalPathId CallStack::correct_guess(trace::RegionRef region) {
    const LocalPathId* known = children_.find({top_->path, region});
    const LocalPathId path = known != nullptr ? *known : add_child(region);
    guesses_[top_->next_guess] = {region, path};
    return path;
}

void CallStack::enter(RegionKey region) {
    push(child(top_->path, region), none<trace::RegionRef>);
}

void CallStack::note_unbalanced(RegionKey region, std::string_view what) {
    timeline_.problems.note(ProblemKind::UnbalancedRegion, [&] {
        return fmt::format("{} {} on {}", regions_.describe(region).name, what, where());
    });
}

void CallStack::leave_by_ref(trace::RegionRef region) {
    leave(regions_.key_of(region));
}

// If the region is open further down, the calls above it end with it. If not, nothing ends.
void CallStack::leave(RegionKey region) {
    constexpr size_t deepest_search = 256;
    for (size_t above = 0; above < std::min(depth(), deepest_search); ++above) {
        if (timeline_.paths[(top_ - above)->path].region == region) {
            for (; above > 0; --above) {
                note_unbalanced(timeline_.paths[top_->path].region, "is not left");
                pop();
            }
            pop();
            return;
        }
    }
    note_unbalanced(region, "is left without being entered");
}

void CallStack::leave_program() {
    while (depth() > 0) {
        const RegionKey region = timeline_.paths[top_->path].region;
        if (region.origin != RegionKey::Origin::Program) {
            note_unbalanced(region, "is not left");
        }
        pop();
    }
}

Point CallStack::mark_instant() {
    const LocalPathId path = top_->path != none<LocalPathId>
                                 ? top_->path
                                 : child(none<LocalPathId>, RegionKey::of(Artificial::NoRegion));
    return {timeline_.calls.add({now_, now_, path, CallKind::Other}), next_order_++};
}

void CallStack::finish() {
    while (depth() > 0) {
        const RegionKey region = timeline_.paths[top_->path].region;
        if (region != RegionKey::of(Artificial::MeasurementOff)) {
            note_unbalanced(region, "is not left");
        }
        pop();
    }
    timeline_.last_time = now_ > latest_time ? timeline_.first_time : now_;
}

}  // namespace waitscope::analysis
