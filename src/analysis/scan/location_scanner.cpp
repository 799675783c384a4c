#include "analysis/scan/location_scanner.h"

#include <fmt/core.h>

namespace waitscope::analysis {

LocationScanner::LocationScanner(const ScanContext& scan, const ScanSetting& setting,
                                 const TimeMap* correction, std::function<void(size_t)> after_chunk)
    : regions_(setting.regions),
      scan_(scan),
      stack_(scan, setting.regions, correction),
      polls_(scan, stack_, setting.tables.point_to_point.polls[scan.location]),
      messages_(scan, stack_, polls_, setting.tables.point_to_point,
                setting.loose_ends[scan.location]),
      collectives_(scan, stack_, polls_, setting.tables.collectives[scan.location],
                   setting.tables.one_sided[scan.location], setting.tables.origins[scan.location]),
      one_sided_(scan, stack_, setting.tables.one_sided[scan.location]),
      threads_(scan, stack_, setting.rounds, setting.tables, setting.forks),
      counters_(scan, stack_),
      files_(scan, stack_),
      devices_(scan, stack_, setting.tables.devices),
      gaps_(scan, stack_),
      wakes_(scan, setting.regions, stack_, gaps_, setting.tables.wake_events[scan.location]),
      annotations_(setting.tables.annotations[scan.location]),
      is_summary_(scan.partition.is_summary()),
      calls_key_(scan.partition.definitions().attribute(trace::attribute::calls)),
      sequence_key_(scan.partition.definitions().attribute(trace::attribute::sequence)),
      neighbours_key_(scan.partition.definitions().attribute(trace::attribute::with_neighbours)),
      after_chunk_(std::move(after_chunk)) {}

void LocationScanner::on_translation(const codec::Translation& translation) {
    scan_.facts.has_clock_offsets = translation.clock_offsets.size() >= 2;
}

void LocationScanner::on_start(const uint64_t& events) {
    if (scan_.partition.options().keeps_timeline) {
        stack_.keep_call_log(events);
    }
}

void LocationScanner::on_attributes(std::span<const trace::Attribute> attributes) {
    attributes_ = attributes;
    for (const auto& [key, value] : attributes) {
        if (key == sequence_key_) {
            set_sequence(static_cast<uint32_t>(value.bits));
        } else if (key == neighbours_key_) {
            collectives_.mark_as_with_neighbours();
        } else if (key == calls_key_ && !stack_.is_empty() && is_summary_) {
            summed_calls_[stack_.path()] += value.bits;
        } else if (key == calls_key_ && !stack_.is_empty() && value.bits > 0) {
            scan_.calls.paths[stack_.path()].visits += stack_.is_in_window() ? value.bits - 1 : 0;
            scan_.ledger.charge("collapsed_visits"_metric, stack_.path(), value.bits - 1);
        } else {
            devices_.on_attribute({key, value});
        }
    }
}

// Checkpoint the time log on entry: these calls can run nested calls before their synchronisation
// point.
void LocationScanner::entered_watched_call() {
    if (stack_.kind() >= CallKind::DeviceCall) {
        devices_.entered();
    } else if (stack_.kind() == CallKind::OmpBarrier) {
        threads_.entered_barrier();
    } else if (stack_.kind() == CallKind::Init) {
        stack_.mark();
    } else if (stack_.kind() == CallKind::Finalize) {
        const LocalPoint point = stack_.mark();
        scan_.facts.working.to = point.call;
        scan_.facts.finalize_order = point.order;
    }
}

void LocationScanner::leaving_watched_call() {
    if (stack_.kind() >= CallKind::DeviceCall) {
        devices_.leaving();
    } else if (stack_.kind() == CallKind::OmpBarrier) {
        threads_.leaving_barrier();
    } else if (stack_.kind() == CallKind::Annotation) {
        if (scan_.partition.first_location_beside(scan_.location) == scan_.location &&
            !scan_.calls.clip.leaves_out(stack_.enter_time(), stack_.now())) {
            annotations_.push_back({stack_.enter_time(), stack_.now(), stack_.path()});
        }
    } else if (stack_.kind() == CallKind::Init || stack_.kind() == CallKind::Finalize) {
        collectives_.leaving_world_call();
    } else if (scan_.partition.finds_all()) {
        polls_.leaving();
    }
}

const trace::ContextId* LocationScanner::undefined_context(trace::CallingContextRef ref) {
    static constexpr auto empty_stack = none<trace::ContextId>;
    if (ref == none<trace::CallingContextRef>) {
        return &empty_stack;
    }
    scan_.problems.note(ProblemKind::UndefinedReference, [&] {
        return fmt::format("calling context {} on {}", raw(ref), stack_.where());
    });
    return nullptr;
}

// A sample stands for the time before it.
void LocationScanner::on(uint64_t time, const trace::CallingContextSample& event) {
    if (stack_.is_empty()) {
        stack_.advance(time);
    }
    const trace::ContextId* context = context_of(event.context);
    if (context != nullptr) {
        stack_.unwind_to(*context, std::max(event.unwind_distance, 1U) - 1);
    }
    stack_.advance(time);
    const bool is_off_cpu = context != nullptr && *context != none<trace::ContextId> &&
                            scan_.calls.paths[stack_.path()].traits.nature == Nature::OffCpu;
    if (is_off_cpu) {
        // The thread runs again from here on, and the sample says nothing of where.
        stack_.return_to(scan_.partition.definitions().contexts[*context].parent);
    } else if (context != nullptr) {
        gaps_.sampled();
    }
    ++scan_.facts.samples;
}

void LocationScanner::on(uint64_t time, const trace::ProgramBegin& event) {
    stack_.advance(time);
    stack_.enter(RegionKey::of_program(event.name));
    // A replay moves a worker's start with its parent.
    const ProcessId process = scan_.partition.process_of(scan_.location);
    if (scan_.partition.definitions().processes[process].parent != none<ProcessId>) {
        stack_.mark_instant();
    }
}

void LocationScanner::on(uint64_t time, const trace::ProgramEnd& /*event*/) {
    stack_.advance(time);
    gaps_.charge_until_now();
    stack_.leave_program();
    scan_.facts.has_program_end = true;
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
        ++scan_.facts.gaps;
    }
}

uint64_t LocationScanner::attribute(std::string_view name) const {
    const trace::AttributeRef key = scan_.partition.definitions().attribute(name);
    for (const trace::Attribute& attribute : attributes_) {
        if (attribute.key == key) {
            return attribute.value.bits;
        }
    }
    return trace::pending::any;
}

void LocationScanner::on(uint64_t time, const trace::ParameterUnsignedInt& event) {
    stack_.advance(time);
    devices_.on_parameter(event);
    wakes_.on_parameter(event);
    const Definitions& definitions = scan_.partition.definitions();
    if (event.parameter == cpu_wait_key_) {
        scan_.ledger.charge("cpu_wait_in_calls"_metric, stack_.any_path(),
                            stack_.is_in_window() ? event.value : 0);
    } else if (event.parameter == definitions.parameter(trace::parameter::unknown_request)) {
        scan_.problems.note(ProblemKind::UnknownRequest, [&] {
            const RegionKey call = scan_.calls.paths[stack_.any_path()].region;
            return fmt::format("in {} on {}", regions_.describe(call).name, stack_.where());
        });
    } else if (event.parameter == definitions.parameter(trace::pending::parameter)) {
        note_pending(static_cast<trace::pending::Kind>(event.value));
    } else if (event.parameter == stopped_key_) {
        note_stop(static_cast<trace::stopped::Life>(event.value));
    }
}

void LocationScanner::note_pending(trace::pending::Kind kind) {
    namespace pending = trace::pending;
    const auto peer = static_cast<uint32_t>(attribute(pending::peer));
    const auto tag = static_cast<uint32_t>(attribute(pending::tag));
    if (kind <= pending::Kind::Collective) {
        const trace::CommRef comm{static_cast<uint32_t>(attribute(pending::comm))};
        scan_.facts.ending.pending.push_back({kind, messages_.envelope(comm, peer, tag)});
    } else {
        scan_.facts.ending.pending.push_back({kind, {none<ProcessId>, none<CommId>, tag, 0}, peer});
    }
}

void LocationScanner::note_stop(trace::stopped::Life life) {
    namespace stopped = trace::stopped;
    const auto seconds = [&](const char* name) {
        return static_cast<double>(attribute(name)) / 1e9;
    };
    scan_.facts.ending.stop = {life, static_cast<stopped::Habit>(attribute(stopped::habit)),
                               seconds(stopped::in_place), seconds(stopped::without_progress)};
}

// A call path on which no call has a record is one that the recorder does not cover.
void LocationScanner::note_missing_records() {
    const Ticks long_time = (scan_.facts.last_time - scan_.facts.first_time) / 20;
    for (const LocalPathId id : scan_.calls.paths.ids()) {
        const LocalPath& path = scan_.calls.paths[id];
        const bool matters = path.traits.needs == Needs::Records ||
                             (path.traits.needs == Needs::RecordsIfLong && path.time > long_time);
        const bool was_cut_short = id == scan_.facts.ending.path && path.visits == 1;
        if (matters && !path.holds_records && !was_cut_short) {
            scan_.problems.add(ProblemKind::MissingRecords,
                               fmt::format("{} on {}", regions_.describe(path.region).name,
                                           scan_.partition.name_of(scan_.location)),
                               path.visits);
        }
    }
}

void LocationScanner::on_end() {
    counters_.finish();
    if (threads_.was_ended_by_exit() && !scan_.facts.ending.stop) {
        stack_.leave_all();
    }
    messages_.finish();
    devices_.close_work();
    stack_.finish();
    devices_.finish();
    polls_.finish();
    collectives_.finish();
    if (is_summary_) {
        for (const LocalPathId path : scan_.calls.paths.ids()) {
            const bool is_sampled = scan_.calls.paths[path].traits.nature == Nature::Sampled;
            scan_.calls.paths[path].visits = std::max<uint64_t>(
                summed_calls_[path], is_sampled || scan_.calls.paths[path].time > 0 ? 1 : 0);
        }
        return;
    }
    threads_.finish();
    if (scan_.partition.finds_all()) {
        note_missing_records();
    }
}

}  // namespace waitscope::analysis
