#pragma once

#include <optional>

#include "analysis/scan/poll_watch.h"
#include "analysis/tables/waits.h"
#include "trace/events.h"

namespace waitscope::analysis {

// Turns the events of a location's collective operations, of every kind, into its collectives.
class CollectiveRecords {
public:
    CollectiveRecords(const ScanContext& scan, CallStack& stack, PollWatch& polls,
                      Column<Collective>& collectives, Column<OneSided>& one_sided,
                      Column<Dependency>& origins);

    void on(const trace::MpiCollectiveBegin& /*event*/) { begin_ = stack_.now(); }
    void on(const trace::MpiCollectiveEnd& event);
    void on(const trace::NonBlockingCollectiveRequest& event);
    void on(const trace::NonBlockingCollectiveComplete& event);
    void on(const trace::RmaCollectiveBegin& /*event*/) { begin_ = stack_.now(); }
    void on(const trace::RmaCollectiveEnd& event);
    void on(const trace::IoOperationBegin& event);
    void on(const trace::IoCreateHandle& event) {
        add_file_call(event.handle, trace::CollectiveOp::CreateHandle);
    }
    void on(const trace::IoDestroyHandle& event) {
        add_file_call(event.handle, trace::CollectiveOp::DestroyHandle);
    }

    // The next operation is a neighbourhood collective, though its call has another name.
    void mark_as_with_neighbours() { is_marked_as_with_neighbours_ = true; }
    // The number that the trace gives to the operation of the next event, or no_sequence.
    void set_sequence(uint32_t sequence) { sequence_ = sequence; }

    // Just before MPI_Init or MPI_Finalize is left.
    void leaving_world_call();
    // Once the calls have ended.
    void finish();

private:
    Series series(Series::Kind kind, uint32_t id) const;
    Series series(Series::Kind kind, trace::CommRef ref);
    Collective& add(Series series, trace::CollectiveOp op);
    void add_file_call(trace::IoHandleRef handle, trace::CollectiveOp op);

    const ScanContext scan_;
    CallStack& stack_;
    PollWatch& polls_;
    Column<Collective>& collectives_;
    Column<OneSided>& one_sided_;
    Column<Dependency>& origins_;
    uint32_t sequence_ = no_sequence;
    std::optional<Ticks> begin_;
    bool is_marked_as_with_neighbours_ = false;
    FlatMap<uint64_t, size_t> open_;  // Non-blocking ones, by request.
};

}  // namespace waitscope::analysis
