#include "analysis/scan/message_records.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace waitscope::analysis {

using Loose = LooseEnd::Kind;

CommId note_undefined_comm(trace::CommRef ref, const ScanContext& scan, const CallStack& stack) {
    scan.problems.note(ProblemKind::UndefinedReference, [&] {
        return fmt::format("communicator {} on {}", raw(ref), stack.where());
    });
    return none<CommId>;
}

MessageRecords::MessageRecords(const ScanContext& scan, CallStack& stack, PollWatch& polls,
                               PointToPoint& tables, Column<LooseEnd>& loose_ends)
    : definitions_(scan.partition.definitions()),
      scan_(scan),
      stack_(stack),
      polls_(polls),
      sends_(tables.sends[scan.location]),
      receives_(tables.receives[scan.location]),
      loose_ends_(loose_ends),
      process_(scan.partition.process_of(scan.location)) {}

void MessageRecords::leave_loose(Loose kind, uint64_t request, LocalPoint point, size_t index) {
    const bool begins = kind == Loose::Send || kind == Loose::Posting;
    const Ticks time = begins ? scan_.calls.synchronising[point.call].enter : stack_.now();
    loose_ends_.push_back({kind, request, time, stack_.here(point), index});
}

// Where ids are addresses, one comes up again although this thread has not seen its completion.
void MessageRecords::on(const trace::MpiIsend& event) {
    const size_t index = sends_.size();
    size_t& open = open_sends_.insert(event.request, index);
    if (open != index) [[unlikely]] {
        leave_loose(Loose::Send, event.request, sends_[open].start, open);
        open = index;
    }
    on(trace::MpiSend{event.receiver, event.comm, event.tag, event.bytes});
}

void MessageRecords::on(const trace::MpiIsendComplete& event) {
    const LocalPoint point = mark_mpi(stack_);
    polls_.completed(point);
    if (const std::optional<size_t> send = open_sends_.take(event.request)) {
        sends_[*send].completion = stack_.here(point);
    } else {
        leave_loose(Loose::SendCompletion, event.request, point);
    }
}

[[gnu::always_inline]] inline Receive& MessageRecords::add_receive(trace::CommRef comm,
                                                                   uint32_t sender, uint32_t tag) {
    const LocalPoint point = mark_mpi(stack_);
    return receives_.add() = {stack_.now(), envelope(comm, sender, tag), point, stack_.here(point)};
}

void MessageRecords::on(const trace::MpiRecv& event) {
    polls_.receive_posted(add_receive(event.comm, event.sender, event.tag).completion);
}

void MessageRecords::on(const trace::MpiIrecvRequest& event) {
    const LocalPoint point = mark_mpi(stack_);
    polls_.receive_posted(point);
    LocalPoint& open = open_receives_.insert(event.request, point);
    if (open.order != point.order) [[unlikely]] {
        leave_loose(Loose::Posting, event.request, std::exchange(open, point));
    }
}

void MessageRecords::on(const trace::MpiIrecv& event) {
    Receive& receive = add_receive(event.comm, event.sender, event.tag);
    polls_.completed(receive.completion);
    if (const std::optional<LocalPoint> posting = open_receives_.take(event.request)) {
        receive.posting.point = *posting;
    } else {
        leave_loose(Loose::ReceiveCompletion, event.request, receive.completion,
                    receives_.size() - 1);
    }
}

void MessageRecords::on(const trace::MpiRequestCancelled& event) {
    if (const std::optional<size_t> send = open_sends_.take(event.request)) {
        sends_[*send].to.peer = cancelled_send;
    } else if (!open_receives_.take(event.request)) {
        leave_loose(Loose::Cancellation, event.request, {});
    }
}

void MessageRecords::finish() {
    if (stack_.kind() == CallKind::BlockingSend && !sends_.empty() &&
        sends_.back().start.call == stack_.call()) {
        scan_.facts.ending.open_send = sends_.back().to;
    }
    open_sends_.for_each([&](uint64_t request, size_t send) {
        leave_loose(Loose::Send, request, sends_[send].start, send);
    });
    open_receives_.for_each(
        [&](uint64_t request, LocalPoint point) { leave_loose(Loose::Posting, request, point); });
    sends_.shrink_to_fit();
    receives_.shrink_to_fit();
}

}  // namespace waitscope::analysis
