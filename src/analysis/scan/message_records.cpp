#include "analysis/scan/message_records.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace waitscope::analysis {

using Loose = LooseEnd::Kind;

CommId note_undefined_comm(trace::CommRef ref, Timeline& timeline, const CallStack& stack) {
    timeline.problems.note(ProblemKind::UndefinedReference, [&] {
        return fmt::format("communicator {} on {}", raw(ref), stack.where());
    });
    return none<CommId>;
}

MessageRecords::MessageRecords(const Partition& partition, Timeline& timeline, CallStack& stack,
                               PollWatch& polls)
    : definitions_(partition.definitions()),
      timeline_(timeline),
      stack_(stack),
      polls_(polls),
      process_(partition.process_of(timeline.location)) {}

void MessageRecords::leave_loose(Loose kind, uint64_t request, Point point, size_t index) {
    const bool begins = kind == Loose::Send || kind == Loose::Posting;
    const Ticks time = begins ? timeline_.calls[point.call].enter : stack_.now();
    timeline_.loose_ends.push_back({kind, request, time, stack_.here(point), index});
}

// Where ids are addresses, one comes up again although this thread has not seen its completion.
void MessageRecords::on(const trace::MpiIsend& event) {
    const size_t index = timeline_.sends.size();
    size_t& open = *open_sends_.insert(event.request, index);
    if (open != index) [[unlikely]] {
        leave_loose(Loose::Send, event.request, timeline_.sends[open].start, open);
        open = index;
    }
    on(trace::MpiSend{event.receiver, event.comm, event.tag, event.bytes});
}

void MessageRecords::on(const trace::MpiIsendComplete& event) {
    const Point point = mark_mpi(stack_);
    polls_.completed(point);
    if (const std::optional<size_t> send = open_sends_.take(event.request)) {
        timeline_.sends[*send].completion = stack_.here(point);
    } else {
        leave_loose(Loose::SendCompletion, event.request, point);
    }
}

[[gnu::always_inline]] inline Receive& MessageRecords::add_receive(trace::CommRef comm,
                                                                   uint32_t sender, uint32_t tag) {
    const Point point = mark_mpi(stack_);
    return timeline_.receives.emplace_back() = {stack_.now(), envelope(comm, sender, tag), point,
                                                stack_.here(point)};
}

void MessageRecords::on(const trace::MpiRecv& event) {
    polls_.receive_posted(add_receive(event.comm, event.sender, event.tag).completion);
}

void MessageRecords::on(const trace::MpiIrecvRequest& event) {
    const Point point = mark_mpi(stack_);
    polls_.receive_posted(point);
    Point& open = *open_receives_.insert(event.request, point);
    if (open.order != point.order) [[unlikely]] {
        leave_loose(Loose::Posting, event.request, std::exchange(open, point));
    }
}

void MessageRecords::on(const trace::MpiIrecv& event) {
    Receive& receive = add_receive(event.comm, event.sender, event.tag);
    polls_.completed(receive.completion);
    if (const std::optional<Point> posting = open_receives_.take(event.request)) {
        receive.posting.point = *posting;
    } else {
        leave_loose(Loose::ReceiveCompletion, event.request, receive.completion,
                    timeline_.receives.size() - 1);
    }
}

void MessageRecords::on(const trace::MpiRequestCancelled& event) {
    if (const std::optional<size_t> send = open_sends_.take(event.request)) {
        timeline_.sends[*send].to.peer = cancelled_send;
    } else if (!open_receives_.take(event.request)) {
        leave_loose(Loose::Cancellation, event.request, {});
    }
}

void MessageRecords::finish() {
    if (stack_.kind() == CallKind::BlockingSend && !timeline_.sends.empty() &&
        timeline_.sends.back().start.call == stack_.call()) {
        timeline_.ending.open_send = timeline_.sends.back().to;
    }
    open_sends_.for_each([&](uint64_t request, size_t send) {
        leave_loose(Loose::Send, request, timeline_.sends[send].start, send);
    });
    open_receives_.for_each(
        [&](uint64_t request, Point point) { leave_loose(Loose::Posting, request, point); });
}

namespace {

// Returns whether `end` is the end of `begin`.
bool join(Partition& partition, const LooseEnd& begin, const LooseEnd& end) {
    if (begin.request != end.request) {
        return false;
    }
    if (begin.kind == Loose::Posting && end.kind == Loose::ReceiveCompletion) {
        partition[end.place.location].receives[end.index].posting = begin.place;
    } else if (begin.kind == Loose::Send && end.kind == Loose::SendCompletion) {
        partition[begin.place.location].sends[begin.index].completion = end.place;
    } else if (begin.kind == Loose::Send && end.kind == Loose::Cancellation) {
        partition[begin.place.location].sends[begin.index].to.peer = cancelled_send;
    } else {
        return begin.kind == Loose::Posting && end.kind == Loose::Cancellation;
    }
    return true;
}

}  // namespace

void join_loose_ends(Partition& partition, ProcessId process) {
    std::vector<LooseEnd> ends;
    for (const LocationId thread : partition.locations_of(process)) {
        const std::vector<LooseEnd> own = std::move(partition[thread].loose_ends);
        ends.insert(ends.end(), own.begin(), own.end());
    }
    std::stable_sort(ends.begin(), ends.end(), [](const LooseEnd& a, const LooseEnd& b) {
        return std::tie(a.request, a.time, a.kind) < std::tie(b.request, b.time, b.kind);
    });
    for (size_t index = 0; index < ends.size(); ++index) {
        const LooseEnd& end = ends[index];
        if (index + 1 < ends.size() && join(partition, end, ends[index + 1])) {
            ++index;
        } else if (end.kind == Loose::Posting) {
            partition[end.place.location].problems.note(ProblemKind::IncompleteReceive, [&] {
                return "on " + partition.name_of(end.place.location);
            });
        }
    }
}

}  // namespace waitscope::analysis
