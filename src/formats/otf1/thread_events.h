#pragma once

#include "formats/import/unexplained_waits.h"
#include "formats/otf1/mpi_events.h"

namespace waitscope::formats::otf1 {

// Converts the events of one thread.
class ThreadEvents {
public:
    ThreadEvents(Conversion& conversion, Token thread);

    void add(uint64_t time, const Record& event);
    // Returns the number of events in the thread's file.
    uint64_t close();

private:
    struct Frame {
        const Catalog::Region* region;
        uint64_t start;
        bool is_outermost_parallel = false;  // The fork, or the region itself.
        bool has_callees = false;
    };

    void note_time(uint64_t time);
    void enter(uint64_t time, Token function);
    bool begin_parallel(uint64_t time, Purpose purpose);
    void leave(uint64_t time);
    void read_counter(uint64_t time, const Record& event);
    Purpose current_purpose() const {
        return stack_.empty() ? Purpose::Other : stack_.back().region->purpose;
    }

    Conversion& conversion_;
    const Token token_;
    const Process& thread_;
    ThreadFile file_;
    MpiEvents mpi_{conversion_, token_, file_};
    TimeRange times_;
    std::vector<Frame> stack_;
    bool has_ended_ = false;
    std::unordered_map<Token, uint64_t> last_readings_;
    UnexplainedWaits unexplained_;
    // Of the outermost parallel regions.
    size_t regions_ = 0;
    std::optional<size_t> depth_of_region_;
    trace::CommRef team_ = none<trace::CommRef>;
};

}  // namespace waitscope::formats::otf1
