#pragma once

#include "analysis/scan/poll_watch.h"
#include "trace/events.h"

namespace waitscope::analysis {

// A point for an MPI record. One that lies outside any MPI call cannot have waited.
[[gnu::always_inline]] inline Point mark_mpi(CallStack& stack) {
    return is_mpi(stack.kind()) ? stack.mark() : stack.mark_instant();
}

// None, and a problem, if the trace does not define it.
CommId note_undefined_comm(trace::CommRef ref, Timeline& timeline, const CallStack& stack);

// Turns a location's point-to-point events into its sends and receives.
class MessageRecords {
public:
    MessageRecords(const Partition& partition, Timeline& timeline, CallStack& stack,
                   PollWatch& polls);

    void on(const trace::MpiSend& event) {
        const Point start = mark_mpi(stack_);
        timeline_.sends.emplace_back() = {stack_.now(), event.bytes,
                                          envelope(event.comm, event.receiver, event.tag), start,
                                          stack_.here(start)};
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
            return {none<ProcessId>, raw(note_undefined_comm(ref, timeline_, stack_)), tag};
        }
        const size_t comms = definitions_.comms.size();
        const size_t era = timeline_.sequence == no_sequence
                               ? timeline_.gaps
                               : timeline_.sequence % (UINT32_MAX / comms);
        const auto context = static_cast<uint32_t>(raw(*comm) + era * comms);
        return {definitions_.peer(*comm, process_, rank), context, tag};
    }

private:
    Receive& add_receive(trace::CommRef comm, uint32_t sender, uint32_t tag);
    void leave_loose(LooseEnd::Kind kind, uint64_t request, Point point, size_t index = 0);

    const Definitions& definitions_;
    Timeline& timeline_;
    CallStack& stack_;
    PollWatch& polls_;
    const ProcessId process_;
    FlatMap<uint64_t, size_t> open_sends_;    // By request.
    FlatMap<uint64_t, Point> open_receives_;  // By request.
};

// Joins the halves of requests that one thread of a process began and another completed.
void join_loose_ends(Partition& partition, ProcessId process);

}  // namespace waitscope::analysis
