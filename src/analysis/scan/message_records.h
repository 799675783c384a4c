#pragma once

#include "analysis/scan/loose_ends.h"
#include "analysis/scan/open_requests.h"
#include "analysis/scan/poll_watch.h"
#include "trace/events.h"

namespace waitscope::analysis {

// A point for an MPI record. One that lies outside any MPI call cannot have waited.
[[gnu::always_inline]] inline LocalPoint mark_mpi(CallStack& stack) {
    return is_mpi(stack.kind()) ? stack.mark() : stack.mark_instant();
}

// None, and a problem, if the trace does not define it.
CommId note_undefined_comm(trace::CommRef ref, const ScanContext& scan, const CallStack& stack);

// Turns a location's point-to-point events into its sends and receives.
class MessageRecords {
public:
    MessageRecords(const ScanContext& scan, CallStack& stack, PollWatch& polls,
                   PointToPoint& tables, Column<LooseEnd>& loose_ends);

    void on(const trace::MpiSend& event) {
        const LocalPoint start = mark_mpi(stack_);
        sends_.add() = {stack_.now(), event.bytes, envelope(event.comm, event.receiver, event.tag),
                        start, stack_.here(start)};
    }

    void on(const trace::MpiIsend& event);
    void on(const trace::MpiIsendComplete& event);
    void on(const trace::MpiRecv& event);
    void on(const trace::MpiIrecvRequest& event);
    void on(const trace::MpiIrecv& event);
    void on(const trace::MpiRequestCancelled& event);

    void finish();

    [[gnu::always_inline]] Envelope envelope(trace::CommRef ref, uint32_t rank, uint32_t tag) {
        const CommId* comm = definitions_.comm_ids.find(ref);
        if (comm == nullptr) [[unlikely]] {
            return {none<ProcessId>, note_undefined_comm(ref, scan_, stack_), tag, 0};
        }
        const uint32_t epoch = sequence_ == no_sequence ? scan_.facts.gaps : sequence_;
        return {definitions_.peer(*comm, process_, rank), *comm, tag, epoch};
    }

    // The number that the trace gives to the message of the next event, or no_sequence.
    void set_sequence(uint32_t sequence) { sequence_ = sequence; }

private:
    Receive& add_receive(trace::CommRef comm, uint32_t sender, uint32_t tag);
    void leave_loose(LooseEnd::Kind kind, uint64_t request, LocalPoint point, size_t index = 0);

    const Definitions& definitions_;
    const ScanContext scan_;
    CallStack& stack_;
    PollWatch& polls_;
    Column<Send>& sends_;
    Column<Receive>& receives_;
    Column<LooseEnd>& loose_ends_;
    const ProcessId process_;
    uint32_t sequence_ = no_sequence;
    OpenRequests<size_t> open_sends_;
    OpenRequests<LocalPoint> open_receives_;
};

}  // namespace waitscope::analysis
