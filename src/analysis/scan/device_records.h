#pragma once

#include "analysis/scan/call_stack.h"
#include "analysis/tables/devices.h"
#include "trace/events.h"

namespace waitscope::analysis {

// Keeps a thread's calls to devices' runtimes, or a stream's work and the gaps in it.
class DeviceRecords {
public:
    DeviceRecords(const ScanContext& scan, CallStack& stack, DeviceTables& tables);

    // They belong to the Enter or Leave that follows.
    void on_attribute(const trace::Attribute& attribute);
    // For regions of a device's kind.
    void entered();
    void leaving();
    void on_parameter(const trace::ParameterUnsignedInt& event);

    // Score-P writes a copy as these, on its stream.
    void on(const trace::RmaPut& event) { begin_copy(Artificial::CopyOut, event.bytes); }
    void on(const trace::RmaGet& event) { begin_copy(Artificial::CopyIn, event.bytes); }
    void on(const trace::RmaOpCompleteBlocking& /*event*/) { end_copy(); }

    // Before and after the stack's open calls are ended.
    void close_work();
    void finish();

private:
    struct Keys {
        explicit Keys(const Definitions& definitions);

        trace::AttributeRef id;
        trace::AttributeRef bytes;
        trace::AttributeRef group;
        trace::AttributeRef cuda_stream;
        trace::AttributeRef opencl_queue;
        trace::ParameterRef awaits;
        trace::ParameterRef awaited_by;
    };

    struct Tags {
        uint64_t id = 0;
        uint64_t bytes = 0;
        uint64_t group = 0;
        LocationId stream = none<LocationId>;
    };

    void begin_work(const Tags& tags);
    LocalPoint open_gap();
    void begin_copy(Artificial direction, uint64_t bytes);
    void end_copy();
    std::optional<size_t> current_call() const;

    const ScanContext scan_;
    Column<DeviceCall>& calls_;
    Column<DeviceWork>& work_;
    Column<DeviceLink>& links_;
    CallStack& stack_;
    const Keys keys_;
    Tags tags_;
    bool has_open_work_ = false;
    Ticks charged_in_gap_ = 0;
    std::optional<RegionKey> copy_;
};

}  // namespace waitscope::analysis
