#include "analysis/scan/location_scanner.h"

#include <fmt/core.h>

namespace waitscope::analysis {

LocationScanner::LocationScanner(const ScanSetting& setting, Timeline& timeline,
                                 std::function<void(size_t)> after_chunk)
    : setting_(setting),
      timeline_(timeline),
      stack_(setting.partition, setting.regions, setting.correction, timeline),
      polls_(timeline, stack_),
      messages_(setting.partition, timeline, stack_, polls_),
      collectives_(setting.partition, timeline, stack_, polls_),
      one_sided_(setting.partition, timeline, stack_),
      threads_(setting.partition, setting.rounds, timeline, stack_),
      counters_(setting.partition, timeline, stack_),
      files_(timeline, stack_),
      devices_(setting.partition, timeline, stack_),
      gaps_(timeline, stack_),
      is_summary_(setting.partition.is_summary()),
      calls_key_(setting.partition.definitions().attribute(trace::attribute::calls)),
      sequence_key_(setting.partition.definitions().attribute(trace::attribute::sequence)),
      neighbours_key_(setting.partition.definitions().attribute(trace::attribute::with_neighbours)),
      after_chunk_(std::move(after_chunk)) {}

void LocationScanner::on_translation(const codec::Translation& translation) {
    timeline_.has_clock_offsets = translation.clock_offsets.size() >= 2;
}

void LocationScanner::on_attributes(std::span<const trace::Attribute> attributes) {
    attributes_ = attributes;
    for (const auto& [key, value] : attributes) {
        if (key == sequence_key_) {
            timeline_.sequence = static_cast<uint32_t>(value.bits);
        } else if (key == neighbours_key_) {
            collectives_.mark_as_with_neighbours();
        } else if (key == calls_key_ && !stack_.is_empty() && is_summary_) {
            summed_calls_[stack_.path()] += value.bits;
        } else if (key == calls_key_ && !stack_.is_empty() && value.bits > 0) {
            timeline_.paths[stack_.path()].visits += value.bits - 1;
            timeline_.scanned.charge("collapsed_visits"_metric, stack_.path(), value.bits - 1);
        } else {
            devices_.on_attribute({key, value});
        }
    }
}

// These calls may have callees before their points, so their cuts are made at once.
void LocationScanner::entered_watched_call() {
    if (stack_.kind() >= CallKind::DeviceCall) {
        devices_.entered();
    } else if (stack_.kind() == CallKind::OmpBarrier) {
        threads_.entered_barrier();
    } else if (stack_.kind() == CallKind::Init) {
        stack_.mark();
    } else if (stack_.kind() == CallKind::Finalize) {
        const Point point = stack_.mark();
        timeline_.working.to = point.call;
        timeline_.finalize_order = point.order;
    }
}

void LocationScanner::leaving_watched_call() {
    if (stack_.kind() >= CallKind::DeviceCall) {
        devices_.leaving();
    } else if (stack_.kind() == CallKind::OmpBarrier) {
        threads_.leaving_barrier();
    } else if (stack_.kind() == CallKind::Init || stack_.kind() == CallKind::Finalize) {
        collectives_.leaving_world_call();
    } else if (setting_.partition.finds_all()) {
        polls_.leaving();
    }
}

std::optional<trace::ContextId> LocationScanner::context_of(trace::CallingContextRef ref) {
    if (const trace::ContextId* context = setting_.partition.definitions().context_ids.find(ref)) {
        return *context;
    }
    if (ref == none<trace::CallingContextRef>) {
        return none<trace::ContextId>;  // An empty stack.
    }
    timeline_.problems.note(ProblemKind::UndefinedReference, [&] {
        return fmt::format("calling context {} on {}", raw(ref), stack_.where());
    });
    return std::nullopt;
}

// An unwind distance counts the new frames, and then the one that made progress.
void LocationScanner::on(uint64_t time, const trace::CallingContextEnter& event) {
    stack_.advance(time);
    const std::optional<trace::ContextId> context = context_of(event.context);
    if (context && *context != none<trace::ContextId>) {
        enter([&] {
            gaps_.charge_until_now();
            stack_.enter(*context, std::max(event.unwind_distance, 2U) - 1);
        });
        gaps_.begin(false);
    }
}

// A sample stands for the time before it.
void LocationScanner::on(uint64_t time, const trace::CallingContextSample& event) {
    if (stack_.is_empty()) {
        stack_.advance(time);
    }
    if (const std::optional<trace::ContextId> context = context_of(event.context)) {
        stack_.unwind_to(*context, std::max(event.unwind_distance, 1U) - 1);
        gaps_.sampled();
    }
    stack_.advance(time);
    ++timeline_.samples;
}

void LocationScanner::on(uint64_t time, const trace::CallingContextLeave& event) {
    stack_.advance(time);
    const std::optional<trace::ContextId> context = context_of(event.context);
    if (context && *context != none<trace::ContextId>) {
        gaps_.charge_until_now();
        stack_.unwind_to(*context, 0);
        gaps_.begin(true);
        if (is_watched(stack_.kind())) {
            leaving_watched_call();
        }
        stack_.unwind_to(setting_.partition.definitions().contexts[*context].parent, 0);
    }
}

void LocationScanner::on(uint64_t time, const trace::ProgramBegin& event) {
    stack_.advance(time);
    stack_.enter(RegionKey::of_program(event.name));
}

void LocationScanner::on(uint64_t time, const trace::ProgramEnd& /*event*/) {
    stack_.advance(time);
    gaps_.charge_until_now();
    stack_.leave_program();
    timeline_.has_program_end = true;
}

void LocationScanner::on(uint64_t time, const trace::BufferFlush& event) {
    stack_.advance(time);
    stack_.enter(RegionKey::of(Artificial::BufferFlush));
    stack_.excuse_until(raw(event.stop_time));
    stack_.leave(RegionKey::of(Artificial::BufferFlush));
}

void LocationScanner::on(uint64_t time, const trace::MeasurementOnOff& event) {
    stack_.advance(time);
    if (event.mode == trace::MeasurementMode::Off) {
        stack_.enter(RegionKey::of(Artificial::MeasurementOff));
    } else {
        stack_.leave(RegionKey::of(Artificial::MeasurementOff));
        ++timeline_.gaps;
    }
}

uint32_t LocationScanner::attribute(std::string_view name) const {
    const trace::AttributeRef key = setting_.partition.definitions().attribute(name);
    for (const trace::Attribute& attribute : attributes_) {
        if (attribute.key == key) {
            return static_cast<uint32_t>(attribute.value.bits);
        }
    }
    return trace::pending::any;
}

void LocationScanner::on(uint64_t time, const trace::ParameterUnsignedInt& event) {
    namespace pending = trace::pending;
    stack_.advance(time);
    devices_.on_parameter(event);
    const Definitions& definitions = setting_.partition.definitions();
    if (event.parameter == definitions.parameter(trace::parameter::unknown_request)) {
        timeline_.problems.note(ProblemKind::UnknownRequest, [&] {
            const RegionKey call = timeline_.paths[stack_.any_path()].region;
            return fmt::format("in {} on {}", setting_.regions.describe(call).name, stack_.where());
        });
    } else if (event.parameter == definitions.parameter(pending::parameter)) {
        timeline_.ending.pending.push_back(
            {static_cast<pending::Kind>(event.value),
             messages_.envelope(trace::CommRef{attribute(pending::comm)}, attribute(pending::peer),
                                attribute(pending::tag))});
    }
}

// A call path on which no call has a record is one that the recorder does not cover.
void LocationScanner::note_missing_records() {
    const Ticks long_time = (timeline_.last_time - timeline_.first_time) / 20;
    for (const LocalPathId id : timeline_.paths.ids()) {
        const LocalPath& path = timeline_.paths[id];
        const bool matters = path.traits.needs == Needs::Records ||
                             (path.traits.needs == Needs::RecordsIfLong && path.time > long_time);
        const bool was_cut_short = id == timeline_.ending.path && path.visits == 1;
        if (matters && !path.holds_records && !was_cut_short) {
            timeline_.problems.add(
                ProblemKind::MissingRecords,
                fmt::format("{} on {}", setting_.regions.describe(path.region).name,
                            setting_.partition.name_of(timeline_.location)),
                path.visits);
        }
    }
}

void LocationScanner::finish() {
    counters_.finish();
    if (threads_.was_ended_by_exit()) {
        stack_.leave_all();
    }
    messages_.finish();
    devices_.close_work();
    stack_.finish();
    devices_.finish();
    polls_.finish();
    collectives_.finish();
    if (is_summary_) {
        for (const LocalPathId path : timeline_.paths.ids()) {
            const bool is_sampled = timeline_.paths[path].traits.nature == Nature::Sampled;
            timeline_.paths[path].visits = std::max<uint64_t>(
                summed_calls_[path], is_sampled || timeline_.paths[path].time > 0 ? 1 : 0);
        }
        return;
    }
    threads_.finish();
    if (setting_.partition.finds_all()) {
        note_missing_records();
    }
}

}  // namespace waitscope::analysis
