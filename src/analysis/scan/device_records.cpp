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

DeviceRecords::DeviceRecords(const ScanContext& scan, CallStack& stack, DeviceTables& tables)
    : scan_(scan),
      calls_(tables.calls[scan.location]),
      work_(tables.work[scan.location]),
      links_(tables.links[scan.location]),
      stack_(stack),
      keys_(scan.partition.definitions()) {}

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
            scan_.partition.definitions().location_ids.find(trace::LocationRef{value.bits});
        const IdRange<LocationId> own =
            scan_.partition.locations_of(scan_.partition.process_of(scan_.location));
        tags_.stream = stream != nullptr && own.contains(*stream) ? *stream : none<LocationId>;
    }
}

void DeviceRecords::entered() {
    const Tags tags = std::exchange(tags_, {});
    if (is_device_work(stack_.kind())) {
        begin_work(tags);
    } else if (is_device_call(stack_.kind())) {
        const LocalPathId caller = scan_.calls.paths[stack_.path()].parent;
        const bool is_nested =
            caller != none<LocalPathId> && is_device_call(scan_.calls.paths[caller].traits.kind);
        const LocalPoint point = stack_.mark();
        calls_.push_back({stack_.here(point), point, stack_.now(), stack_.now(), tags.id,
                          tags.stream, stack_.kind(), is_nested});
    }
}

void DeviceRecords::leaving() {
    const Tags tags = std::exchange(tags_, {});
    if (is_device_work(stack_.kind())) {
        close_work();
    } else if (stack_.kind() == CallKind::StreamIdle) {
        charged_in_gap_ += stack_.now() - stack_.enter_time();
    } else if (const std::optional<size_t> index = current_call()) {
        DeviceCall& call = calls_[*index];
        call.after = stack_.mark_instant();
        call.stream = std::min(call.stream, tags.stream);
    }
}

std::optional<size_t> DeviceRecords::current_call() const {
    const auto found = std::partition_point(
        calls_.begin(), calls_.end(),
        [&](const DeviceCall& call) { return call.at.point.call < stack_.call(); });
    return found != calls_.end() && found->at.point.call == stack_.call()
               ? std::optional(found.index())
               : std::nullopt;
}

void DeviceRecords::close_work() {
    if (std::exchange(has_open_work_, false)) {
        work_.back().after = stack_.mark_instant();
        charged_in_gap_ = 0;
    }
}

// The call that marks the end of the previous work is made to last until this one's start.
LocalPoint DeviceRecords::open_gap() {
    const bool is_first = work_.empty();
    const LocalPoint gap = is_first ? stack_.mark_instant() : work_.back().after;
    const Ticks since =
        is_first ? stack_.now() : scan_.calls.synchronising[work_.back().at.point.call].leave;
    LocalPathId idle = scan_.calls.paths[stack_.path()].parent;
    if (idle == none<LocalPathId> || scan_.calls.paths[idle].traits.kind != CallKind::StreamIdle) {
        const bool is_uncharged = idle == none<LocalPathId>;
        idle = stack_.child(none<LocalPathId>, RegionKey::of(Artificial::StreamIdle));
        stack_.charge(
            idle, is_uncharged ? std::max<Ticks>(0, stack_.now() - since - charged_in_gap_) : 0);
    }
    Call& call = scan_.calls.synchronising[gap.call];
    call = {since, stack_.now(), idle, call.checkpoint};
    return gap;
}

void DeviceRecords::begin_work(const Tags& tags) {
    close_work();
    const LocalPoint gap = open_gap();
    stack_.mark();  // For DeviceWork::beginning.
    const LocalPoint point = stack_.mark();
    work_.push_back({stack_.here(point), gap, point, stack_.now(), stack_.now(), tags.id,
                     tags.group, stack_.kind()});
    has_open_work_ = true;
    if (stack_.kind() == CallKind::Transfer) {
        scan_.ledger.charge("bytes_device"_metric, stack_.path(), tags.bytes);
    }
}

void DeviceRecords::on_parameter(const trace::ParameterUnsignedInt& event) {
    using enum DeviceLink::Kind;
    if (event.parameter != keys_.awaits && event.parameter != keys_.awaited_by) {
        return;
    }
    const bool awaits = event.parameter == keys_.awaits;
    if (has_open_work_) {
        links_.push_back({awaits ? WorkAwaits : WorkIsAwaitedBy,
                          static_cast<uint32_t>(work_.size() - 1), event.value});
    } else if (const std::optional<size_t> call = awaits ? current_call() : std::nullopt) {
        links_.push_back({CallAwaits, static_cast<uint32_t>(*call), event.value});
    }
}

void DeviceRecords::begin_copy(Artificial direction, uint64_t bytes) {
    if (!scan_.partition.is_stream(scan_.location)) {
        return;
    }
    end_copy();
    copy_ = RegionKey::of(direction);
    stack_.enter(*copy_);
    scan_.ledger.charge("bytes_device"_metric, stack_.path(), bytes);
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
    for (DeviceCall& call : calls_) {
        call.leave = scan_.calls.synchronising[call.at.point.call].leave;
    }
    for (DeviceWork& work : work_) {
        work.end = scan_.calls.synchronising[work.at.point.call].leave;
    }
}

}  // namespace waitscope::analysis
