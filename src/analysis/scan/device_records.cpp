#include "analysis/scan/device_records.h"

namespace waitscope::analysis {

DeviceRecords::Keys::Keys(const Definitions& definitions)
    : id(definitions.stack_id_attribute()),
      bytes(definitions.attribute(trace::attribute::bytes)),
      group(definitions.attribute(trace::attribute::group)),
      cuda_stream(definitions.attribute("CUDA_STREAM_REF")),
      opencl_queue(definitions.attribute("OPENCL_QUEUE_REF")),
      awaits(definitions.parameter(trace::parameter::awaits)),
      awaited_by(definitions.parameter(trace::parameter::awaited_by)) {}

DeviceRecords::DeviceRecords(const Partition& partition, Timeline& timeline, CallStack& stack)
    : partition_(partition),
      timeline_(timeline),
      activity_(timeline.device),
      stack_(stack),
      keys_(partition.definitions()) {}

void DeviceRecords::on_attribute(const trace::Attribute& attribute) {
    const auto& [key, value] = attribute;
    if (key == keys_.id) {
        tags_.id = value.bits;
    } else if (key == keys_.bytes) {
        tags_.bytes = value.bits;
    } else if (key == keys_.group) {
        tags_.group = value.bits;
    } else if (key == keys_.cuda_stream || key == keys_.opencl_queue) {
        const LocationId* stream =
            partition_.definitions().location_ids.find(trace::LocationRef{value.bits});
        const IdRange<LocationId> own =
            partition_.locations_of(partition_.process_of(timeline_.location));
        tags_.stream = stream != nullptr && own.contains(*stream) ? *stream : none<LocationId>;
    }
}

void DeviceRecords::entered() {
    const Tags tags = std::exchange(tags_, {});
    if (is_device_work(stack_.kind())) {
        begin_work(tags);
    } else if (is_device_call(stack_.kind())) {
        const LocalPathId caller = timeline_.paths[stack_.path()].parent;
        const bool is_nested =
            caller != none<LocalPathId> && is_device_call(timeline_.paths[caller].traits.kind);
        const Point point = stack_.mark();
        activity_.calls.push_back({stack_.here(point), point, stack_.now(), stack_.now(), tags.id,
                                   tags.stream, stack_.kind(), is_nested});
    }
}

void DeviceRecords::leaving() {
    const Tags tags = std::exchange(tags_, {});
    if (is_device_work(stack_.kind())) {
        close_work();
    } else if (stack_.kind() == CallKind::StreamIdle) {
        charged_in_gap_ += stack_.now() - stack_.enter_time();
    } else if (DeviceCall* call = current_call()) {
        call->after = stack_.mark_instant();
        call->stream = std::min(call->stream, tags.stream);
    }
}

DeviceCall* DeviceRecords::current_call() const {
    const auto found = std::partition_point(
        activity_.calls.begin(), activity_.calls.end(),
        [&](const DeviceCall& call) { return call.place.point.call < stack_.call(); });
    return found != activity_.calls.end() && found->place.point.call == stack_.call() ? &*found
                                                                                      : nullptr;
}

void DeviceRecords::close_work() {
    if (std::exchange(has_open_work_, false)) {
        activity_.work.back().after = stack_.mark_instant();
        charged_in_gap_ = 0;
    }
}

// The call that marks the end of the previous work is made to last until this one's start.
Point DeviceRecords::open_gap() {
    const bool is_first = activity_.work.empty();
    const Point gap = is_first ? stack_.mark_instant() : activity_.work.back().after;
    const Ticks since =
        is_first ? stack_.now() : timeline_.calls[activity_.work.back().place.point.call].leave;
    LocalPathId idle = timeline_.paths[stack_.path()].parent;
    if (idle == none<LocalPathId> || timeline_.paths[idle].traits.kind != CallKind::StreamIdle) {
        const bool is_uncharged = idle == none<LocalPathId>;
        idle = stack_.child(none<LocalPathId>, RegionKey::of(Artificial::StreamIdle));
        stack_.charge(
            idle, is_uncharged ? std::max<Ticks>(0, stack_.now() - since - charged_in_gap_) : 0);
    }
    Call& call = timeline_.calls[gap.call];
    call = {since, stack_.now(), idle, call.log_size};
    return gap;
}

void DeviceRecords::begin_work(const Tags& tags) {
    close_work();
    const Point gap = open_gap();
    stack_.mark();  // For DeviceWork::beginning.
    const Point point = stack_.mark();
    activity_.work.push_back({stack_.here(point), gap, point, stack_.now(), stack_.now(), tags.id,
                              tags.group, stack_.kind()});
    has_open_work_ = true;
    if (stack_.kind() == CallKind::Transfer) {
        timeline_.scanned.charge("bytes_device"_metric, stack_.path(), tags.bytes);
    }
}

void DeviceRecords::on_parameter(const trace::ParameterUnsignedInt& event) {
    using enum DeviceLink::Kind;
    if (event.parameter != keys_.awaits && event.parameter != keys_.awaited_by) {
        return;
    }
    const bool awaits = event.parameter == keys_.awaits;
    if (has_open_work_) {
        activity_.links.push_back({awaits ? WorkAwaits : WorkIsAwaitedBy,
                                   static_cast<uint32_t>(activity_.work.size() - 1), event.value});
    } else if (const DeviceCall* call = awaits ? current_call() : nullptr) {
        activity_.links.push_back(
            {CallAwaits, static_cast<uint32_t>(call - activity_.calls.data()), event.value});
    }
}

void DeviceRecords::begin_copy(Artificial direction, uint64_t bytes) {
    if (!partition_.is_stream(timeline_.location)) {
        return;
    }
    end_copy();
    copy_ = RegionKey::of(direction);
    stack_.enter(*copy_);
    timeline_.scanned.charge("bytes_device"_metric, stack_.path(), bytes);
    tags_.bytes = 0;
    entered();
}

void DeviceRecords::end_copy() {
    if (copy_) {
        leaving();
        stack_.leave(*std::exchange(copy_, std::nullopt));
    }
}

void DeviceRecords::finish() {
    for (DeviceCall& call : activity_.calls) {
        call.leave = timeline_.calls[call.place.point.call].leave;
    }
    for (DeviceWork& work : activity_.work) {
        work.end = timeline_.calls[work.place.point.call].leave;
    }
}

}  // namespace waitscope::analysis
