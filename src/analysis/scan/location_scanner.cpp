#include "analysis/scan/location_scanner.h"

namespace waitscope::analysis {
namespace {

// Doubling would copy every record once and touch twice the memory. Pages that a guess reserves
// and nothing fills cost nothing.
template <class Vector>
void reserve_ahead(Vector& records, double fraction_read, double fraction_per_chunk) {
    constexpr double most_growth = 1024;
    const auto size = static_cast<double>(records.size());
    const double next_chunks = 2 * size * fraction_per_chunk / fraction_read;
    if (size + next_chunks > static_cast<double>(records.capacity())) {
        const double expected = 1.1 * size / fraction_read + next_chunks;
        records.reserve(static_cast<size_t>(std::min(expected, most_growth * size)));
    }
}

}  // namespace

LocationScanner::LocationScanner(const Partition& partition, const RegionCatalog& regions,
                                 Timeline& timeline, uint64_t total_bytes,
                                 std::function<void(size_t)> report_bytes)
    : timeline_(timeline),
      stack_(partition, regions, timeline),
      mpi_(partition, timeline, stack_),
      total_bytes_(total_bytes),
      report_bytes_(std::move(report_bytes)) {}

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

void LocationScanner::on_chunk(size_t bytes) {
    report_bytes_(bytes);
    bytes_read_ += bytes;
    if (bytes > 0 && bytes_read_ < total_bytes_) {
        const double read = static_cast<double>(bytes_read_) / static_cast<double>(total_bytes_);
        const double per_chunk = static_cast<double>(bytes) / static_cast<double>(total_bytes_);
        timeline_.for_each_record_list([&](auto& list) { reserve_ahead(list, read, per_chunk); });
    }
}

void LocationScanner::finish() {
    stack_.finish();
    mpi_.finish();
    // The slack of a small list shares its pages with other data, so it does take memory.
    timeline_.for_each_record_list([](auto& list) {
        constexpr size_t small_list = 4096;
        if (list.size() < small_list) {
            list.shrink_to_fit();
        }
    });
}

}  // namespace waitscope::analysis
