#pragma once

#include <optional>

#include "analysis/scan/poll_watch.h"
#include "trace/events.h"

namespace waitscope::analysis {

// Turns the events of a location's collective operations, of every kind, into its collectives.
class CollectiveRecords {
public:
    CollectiveRecords(const Partition& partition, Timeline& timeline, CallStack& stack,
                      PollWatch& polls);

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
    // Just before MPI_Init or MPI_Finalize is left.
    void leaving_world_call();
    // Once the calls have ended.
    void finish();

private:
    Series series(Series::Kind kind, uint32_t id) const;
    Series series(Series::Kind kind, trace::CommRef ref);
    Collective& add(Series series, trace::CollectiveOp op);
    void add_file_call(trace::IoHandleRef handle, trace::CollectiveOp op);

    const Partition& partition_;
    Timeline& timeline_;
    CallStack& stack_;
    PollWatch& polls_;
    std::optional<Ticks> begin_;
    bool is_marked_as_with_neighbours_ = false;
    FlatMap<uint64_t, size_t> open_;  // Non-blocking ones, by request.
};

}  // namespace waitscope::analysis
