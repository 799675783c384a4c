#pragma once

#include "otf2/archive_writer.h"
#include "otf2/event_writer.h"

namespace waitscope::formats::otf1 {

// A thread's event file. VampirTrace reads its counters after an Enter, and an archive has them
// before it. So an Enter is held back until something else is written.
class ThreadFile {
public:
    explicit ThreadFile(const Path& path) : events_(path, otf2::ArchiveWriter::event_chunk_size) {}

    template <class Event>
    void write(uint64_t time, const Event& event) {
        if (!std::is_same_v<Event, trace::Metric> || time != enter_time_) {
            release_enter();
        }
        if constexpr (std::is_same_v<Event, trace::Enter>) {
            enter_ = event;
            enter_time_ = time;
        } else {
            events_.write(time, event);
        }
    }

    // Returns the number of events.
    uint64_t close() {
        release_enter();
        return events_.close();
    }

private:
    void release_enter() {
        if (enter_) {
            events_.write(enter_time_, *enter_);
            enter_.reset();
        }
    }

    otf2::EventWriter<> events_;
    std::optional<trace::Enter> enter_;
    uint64_t enter_time_ = 0;
};

}  // namespace waitscope::formats::otf1
