#include "analysis/scan/call_stack.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace waitscope::analysis {

using trace::ContextId;
using trace::RegionRef;

CallStack::CallStack(const ScanContext& scan, const RegionCatalog& regions,
                     const TimeMap* correction)
    : regions_(regions),
      correction_(correction),
      scan_(scan),
      origin_(scan.partition.definitions().global_offset),
      frames_(empty_stack_under(none<LocalPathId>)),
      top_(frames_.data()),
      touched_(1),
      guesses_(2) {
    constexpr size_t usual_paths = 32;
    scan_.calls.paths.reserve(usual_paths);
    pending_.reserve(usual_paths);
    touched_.reserve(usual_paths + 1);
    guesses_.reserve(2 * usual_paths + 2);
}

std::string CallStack::where() const {
    return fmt::format("{} at {:.6f} s", scan_.partition.name_of(scan_.location),
                       scan_.partition.definitions().seconds(static_cast<double>(now_)));
}

void CallStack::refuse(std::string_view what, size_t limit) const {
    throw Error(fmt::format("{} has more than {} {}, which is waitscope's limit",
                            scan_.partition.name_of(scan_.location), with_separators(limit), what));
}

// The calls that are open as the window begins count as visits too.
void CallStack::follow_window(Ticks time) {
    const Clip& clip = scan_.calls.clip = correction_->clip();
    if (time >= clip.from && !std::exchange(has_reached_window_, true)) {
        for (size_t index = 1; index <= depth(); ++index) {
            ++scan_.calls.paths[frames_[index].path].visits;
        }
    }
    is_in_window_ = has_reached_window_ && time <= clip.to;
    scan_.ledger.set_takes_counts(is_in_window_);
}

void CallStack::advance_oddly(Ticks time) {
    const bool is_plausible = -latest_time <= time && time <= latest_time;
    time = std::clamp(time, -latest_time, latest_time);
    if (correction_ != nullptr) {
        if (correction_->clip().is_set()) {
            follow_window(correction_->corrected(time));
        }
        time = std::clamp((*correction_)(time), -latest_time, latest_time);
    }
    if (!std::exchange(has_begun_, true)) {
        scan_.facts.first_time = charged_until_ = now_ = time;
        plain_until_ = correction_ == nullptr ? latest_time : INT64_MIN;
        if (logger_) {
            logger_->start_at(now_);
        }
    } else if (time >= now_ && is_plausible) {
        now_ = time;
    } else if (time < excused_from_ || now_ > excused_until_ || !is_plausible) {
        scan_.problems.note(ProblemKind::TimeOrder, [&] { return where(); });
    }
}

void CallStack::excuse_until(uint64_t timestamp) {
    excused_from_ = now_;
    advance(timestamp);
    excused_until_ = now_;
}

void CallStack::make_room() {
    const size_t current = depth();
    if (current >= max_depth) {
        refuse("nested calls", max_depth);
    }
    frames_.resize(std::min(2 * current + 16, max_depth + 1));
    top_ = &frames_[current];
}

CallStack::Suspended CallStack::empty_stack_under(LocalPathId base) const {
    const uint32_t guess = base == none<LocalPathId> ? 0 : guess_inside(base);
    return {{0, base, none<RegionRef>, none<CallId>, guess, none<ContextId>, CallKind::Other}};
}

CallStack::Suspended CallStack::switch_to(Suspended frames) {
    charge_current_call();
    frames_.resize(depth() + 1);
    frames_.swap(frames);
    top_ = &frames_.back();
    return frames;
}

// What lies within a piece of a stream's work is part of that piece.
RegionTraits CallStack::traits_of(LocalPathId parent, RegionKey region) const {
    if (!scan_.partition.is_stream(scan_.location)) {
        return regions_.traits(region);
    }
    RegionTraits traits = regions_.traits_on_stream(region);
    for (; parent != none<LocalPathId>; parent = scan_.calls.paths[parent].parent) {
        if (is_device_work(scan_.calls.paths[parent].traits.kind) && is_device_work(traits.kind)) {
            return {CallKind::Other, traits.time_metric};
        }
    }
    return traits;
}

LocalPathId CallStack::child(LocalPathId parent, RegionKey region) {
    const LocalPathId id = tree_.child(parent, region);
    if (id == scan_.calls.paths.next_id()) {
        if (raw(id) >= most_call_paths) {
            refuse("call paths", most_call_paths);
        }
        LocalPath path{parent, region, traits_of(parent, region)};
        path.is_threaded = parent != none<LocalPathId> && scan_.calls.paths[parent].is_threaded;
        scan_.calls.paths.push_back(path);
        pending_.push_back(0);
        touched_.emplace_back();
        guesses_.resize(guess_after(id) + 1);
    }
    return id;
}

LocalPathId CallStack::any_path() {
    return top_->path != none<LocalPathId>
               ? top_->path
               : child(none<LocalPathId>, RegionKey::of(Artificial::NoRegion));
}

LocalPathId CallStack::add_child(RegionRef ref) {
    const RegionKey region = regions_.key_of(ref);
    if (region.origin == RegionKey::Origin::Undefined) {
        scan_.problems.note(ProblemKind::UndefinedReference,
                            [&] { return fmt::format("region {} on {}", raw(ref), where()); });
    }
    return children_[{top_->path, ref}] = child(top_->path, region);
}

LocalPathId CallStack::correct_guess(RegionRef region) {
    const LocalPathId* known = children_.find({top_->path, region});
    const LocalPathId path = known != nullptr ? *known : add_child(region);
    Guess& guess = guesses_[top_->next_guess];
    guess = {{region, guess.regions[0]}, {path, guess.paths[0]}};
    return path;
}

void CallStack::enter(RegionKey region) {
    push(child(top_->path, region), none<RegionRef>);
}

// Two samples in one function are different contexts, so frames are kept by their regions.
void CallStack::unwind_to(ContextId context, uint32_t new_frames) {
    const auto depth_of = [&](ContextId id) {
        return id == none<ContextId> ? 0 : contexts_[id].depth;
    };
    unwound_.clear();
    while (context != top_->context || (new_frames > 0 && context != none<ContextId>)) {
        const uint32_t current_depth = depth_of(top_->context);
        if (current_depth > depth_of(context)) {
            pop();
            continue;
        }
        const trace::CallingContext& frame = contexts_[context];
        if (new_frames == 0 && current_depth == frame.depth && frame.region == top_->ref &&
            frame.parent == top_[-1].context) {
            top_->context = context;
            break;
        }
        unwound_.push_back(context);
        context = frame.parent;
        new_frames -= new_frames > 0 ? 1 : 0;
    }
    for (; !unwound_.empty(); unwound_.pop_back()) {
        enter(contexts_[unwound_.back()].region);
        top_->context = unwound_.back();
        scan_.calls.paths[top_->path].sightings += is_in_window_ ? 1 : 0;
    }
}

void CallStack::note_unbalanced(RegionKey region, std::string_view what) {
    scan_.problems.note(ProblemKind::UnbalancedRegion, [&] {
        return fmt::format("{} {} on {}", regions_.describe(region).name, what, where());
    });
}

// Nobody expects a Leave for a sampled frame, or from a recorder that is switched off.
void CallStack::abandon_top() {
    const RegionKey region = scan_.calls.paths[top_->path].region;
    if (top_->context == none<ContextId> && region != RegionKey::of(Artificial::MeasurementOff)) {
        note_unbalanced(region, "is not left");
    }
    pop();
}

// If the region is open further down, the calls above it end with it. If not, nothing ends.
void CallStack::leave(RegionKey region) {
    constexpr size_t deepest_search = 256;
    for (size_t above = 0; above < std::min(depth(), deepest_search); ++above) {
        if (scan_.calls.paths[(top_ - above)->path].region == region) {
            for (; above > 0; --above) {
                abandon_top();
            }
            pop();
            return;
        }
    }
    if (region != RegionKey::of(Artificial::MeasurementOff)) {
        note_unbalanced(region, "is left without being entered");
    }
}

void CallStack::leave_program() {
    while (!is_empty()) {
        if (scan_.calls.paths[top_->path].region.origin == RegionKey::Origin::Program) {
            pop();
        } else {
            abandon_top();
        }
    }
}

[[gnu::always_inline]] inline void CallStack::write_log() {
    for (size_t index = 0; index < touched_count_; ++index) {
        const LocalPathId path = touched_[index];
        const Ticks time = std::exchange(pending_[path], 0);
        scan_.calls.paths[path].time_logged += time;
        scan_.calls.time_log.append(raw(path), time);
    }
    touched_count_ = 0;
}

void CallStack::skip_logging() {
    for (size_t index = 0; index < touched_count_; ++index) {
        scan_.calls.paths[touched_[index]].time += std::exchange(pending_[touched_[index]], 0);
    }
    touched_count_ = 0;
}

CallId CallStack::add_call(Ticks enter, LocalPathId path) {
    constexpr size_t most_records = size_t{1} << 31;
    write_log();
    if (scan_.calls.time_log.size() >= 2 * most_records || next_order_ >= most_records)
        [[unlikely]] {
        refuse("synchronisation records", most_records);
    }
    scan_.calls.paths[path].holds_records = true;
    const CallId call = scan_.calls.synchronising.next_index();
    scan_.calls.synchronising.add() = {enter, now_, path,
                                       static_cast<uint32_t>(scan_.calls.time_log.size())};
    return call;
}

LocalPoint CallStack::mark_instant() {
    const LocalPathId path = any_path();
    charge_current_call();
    return {add_call(now_, path), next_order_++};
}

void CallStack::finish() {
    scan_.facts.ending.path = is_empty() ? none<LocalPathId> : top_->path;
    scan_.facts.ending.context = is_empty() ? none<ContextId> : top_->context;
    while (!is_empty()) {
        abandon_top();
    }
    write_log();
    for (LocalPath& path : scan_.calls.paths) {
        path.time += path.time_logged;
        // A sample just before a call's Enter or after its Leave has seen that same call.
        if (path.visits > path.sightings) {
            path.visits -= path.sightings;
        }
    }
    scan_.facts.last_time = has_begun_ ? now_ : 0;
    scan_.calls.synchronising.shrink_to_fit();
    scan_.calls.time_log.shrink_to_fit();
    scan_.calls.call_log.shrink_to_fit();
}

}  // namespace waitscope::analysis
