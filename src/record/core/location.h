#pragma once

#include "record/core/call_recorder.h"
#include "record/core/openmp_state.h"
#include "record/core/window_watch.h"

namespace waitscope::record {

// One row of the trace: a CallRecorder that has a number and a thread that owns it.
//
// A Pthread has a location of its own. An OpenMP worker's location belongs to its thread number in
// the team, whichever thread the runtime gives that number, so that a team's members never change.
class Location final : public CallRecorder {
public:
    // Returns null without memory. The files are made when the location first gets an owner.
    static Location* create();
    void close() { CallRecorder::close(number_); }

    uint32_t number() const { return number_; }
    // Only the owner may record here. An OpenMP worker's location has none between two regions.
    Thread* owner() const { return output().owner(); }
    void hand_to(Thread* thread);

    // The id is unique in the process, and encodes to few bytes on the process's first thread.
    uint64_t new_request_id() { return (uint64_t{number_} << 40) | ++requests_; }

    // The process changes without telling its locations: it pauses, stops, unloads code or crosses
    // a border of the --window. Each location checks for that before a call, and then catches up.
    bool must_catch_up() const {
        return epoch_ != this_process.epoch() || window_.is_due(clock().latest());
    }
    void catch_up();

    // The innermost OpenMP team that this location is in, or null.
    Team* team() const { return openmp.membership.team; }

    OpenMpState openmp;
    // How often this location has called each function on which a filter puts a limit.
    FlatMap<uintptr_t, uint64_t, PageMemory> limited_calls;

private:
    WindowWatch window_;
    uint32_t epoch_ = 0;  // The process's two epochs, as `catch_up` last saw them.
    uint32_t code_epoch_ = 0;
    uint64_t requests_ = 0;
    uint32_t number_ = 0;
    bool was_opened_ = false;
};

}  // namespace waitscope::record
