#pragma once

#include <optional>

#include "analysis/scan/call_stack.h"
#include "trace/events.h"

namespace waitscope::analysis {

// Turns a location's MPI events into its sends, receives and collectives.
class MpiRecords {
public:
    MpiRecords(const Partition& partition, Timeline& timeline, CallStack& stack);

    void on(const trace::MpiSend& event) {
        const Point start = mark();
        timeline_.sends.push_back({stack_.now(), event.bytes,
                                   envelope(event.comm, event.receiver, event.tag), start,
                                   here(start)});
    }

    void on(const trace::MpiIsend& event) {
        open_sends_[event.request] = timeline_.sends.size();
        on(trace::MpiSend{event.receiver, event.comm, event.tag, event.bytes});
    }

    void on(const trace::MpiRecv& event) {
        const Point completion = mark();
        timeline_.receives.push_back({stack_.now(), envelope(event.comm, event.sender, event.tag),
                                      completion, here(completion)});
    }

    void on(const trace::MpiIsendComplete& event);
    void on(const trace::MpiIrecvRequest& event);
    void on(const trace::MpiIrecv& event);
    void on(const trace::MpiRequestCancelled& event);
    void on(const trace::MpiCollectiveBegin& event);
    void on(const trace::MpiCollectiveEnd& event);

    // Just before a call of the kind Init or Finalize is left.
    void end_world_call();
    void finish();

private:
    Place here(Point point) const { return {timeline_.location, point}; }
    [[gnu::always_inline]] Point mark() {
        return is_mpi(stack_.kind()) ? stack_.mark() : stack_.mark_instant();
    }

    [[gnu::always_inline]] Envelope envelope(trace::CommRef ref, uint32_t rank, uint32_t tag) {
        const CommId comm = comm_of(ref);
        const ProcessId peer =
            comm == none<CommId> ? none<ProcessId> : definitions_.peer(comm, process_, rank);
        return {peer, comm, tag};
    }

    CommId comm_of(trace::CommRef ref) {
        const CommId* comm = definitions_.comm_ids.find(ref);
        return comm != nullptr ? *comm : undefined_comm(ref);
    }

    CommId undefined_comm(trace::CommRef ref);

    const Definitions& definitions_;
    Timeline& timeline_;
    CallStack& stack_;
    const ProcessId process_;
    FlatMap<uint64_t, size_t> open_sends_;    // By request.
    FlatMap<uint64_t, Point> open_receives_;  // By request.
    uint64_t abandoned_receives_ = 0;
    std::optional<Ticks> collective_begin_;
};

}  // namespace waitscope::analysis
