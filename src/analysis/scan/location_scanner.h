#pragma once

#include <functional>

#include "analysis/scan/call_stack.h"
#include "analysis/scan/mpi_records.h"

namespace waitscope::analysis {

// The visitor of one location's events. It hands each to the part that knows it.
class LocationScanner {
public:
    LocationScanner(const Partition& partition, const RegionCatalog& regions, Timeline& timeline,
                    std::function<void(size_t)> after_chunk);

    void on(uint64_t time, const trace::Enter& event) {
        stack_.advance(time);
        stack_.enter(event.region);
    }

    void on(uint64_t time, const trace::Leave& event) {
        stack_.advance(time);
        if (stack_.kind() == CallKind::Init || stack_.kind() == CallKind::Finalize) [[unlikely]] {
            mpi_.end_world_call();
        }
        stack_.leave(event.region);
    }

    template <class Event>
    requires requires(MpiRecords records, Event event) { records.on(event); }
    void on(uint64_t time, const Event& event) {
        stack_.advance(time);
        mpi_.on(event);
    }

    void on(uint64_t time, const trace::ProgramBegin& event);
    void on(uint64_t time, const trace::ProgramEnd& event);
    void on(uint64_t time, const trace::BufferFlush& event);
    void on(uint64_t time, const trace::MeasurementOnOff& event);

    void on_chunk(size_t bytes) const { after_chunk_(bytes); }
    void finish();

private:
    CallStack stack_;
    MpiRecords mpi_;
    std::function<void(size_t)> after_chunk_;
};

}  // namespace waitscope::analysis
