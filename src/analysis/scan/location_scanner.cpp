#include "analysis/scan/location_scanner.h"

namespace waitscope::analysis {

LocationScanner::LocationScanner(const Partition& partition, const RegionCatalog& regions,
                                 Timeline& timeline, std::function<void(size_t)> after_chunk)
    : stack_(partition, regions, timeline),
      mpi_(partition, timeline, stack_),
      after_chunk_(std::move(after_chunk)) {}

void LocationScanner::on(uint64_t time, const trace::ProgramBegin& event) {
    stack_.advance(time);
    stack_.enter(RegionKey::of_program(event.name));
}

void LocationScanner::on(uint64_t time, const trace::ProgramEnd& /*event*/) {
    stack_.advance(time);
    stack_.leave_program();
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
    }
}

void LocationScanner::finish() {
    stack_.finish();
    mpi_.finish();
}

}  // namespace waitscope::analysis
