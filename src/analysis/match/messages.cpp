#include "analysis/match/messages.h"

#include <algorithm>
#include <tuple>

#include "analysis/match/message_waits.h"
#include "analysis/match/send_queues.h"

namespace waitscope::analysis {
namespace {

using Tickets = std::vector<SendQueues::Ticket>;

void count_sends(const Partition& partition, Timeline& timeline) {
    for (const Send& send : timeline.sends) {
        const CallPathId path = timeline.path_of(send.start);
        timeline.ledger.charge(send.bytes > 0 ? "comms_send"_metric : "syncs_send"_metric, path, 1);
        timeline.ledger.charge("bytes_sent"_metric, path, send.bytes);
        if (send.to.peer == none<ProcessId>) {
            timeline.problems.note(ProblemKind::UnmatchedSend, [&] {
                return describe_message(partition.process_of(timeline.location), send.to.peer,
                                        send.to.tag);
            });
        }
    }
}

// MPI pairs receives with sends in the order of posting, which need not be that of completion.
// Returns, for each of the process's threads, a ticket for each of its receives.
std::vector<Tickets> pair_receives(const Partition& partition, ProcessId process,
                                   SendQueues& queues) {
    struct Posted {
        uint32_t thread;
        uint32_t index;
    };
    const IdRange<LocationId> threads = partition.locations_of(process);
    std::vector<Tickets> tickets(threads.size());
    std::vector<Posted> order;
    for (uint32_t thread = 0; thread < threads.size(); ++thread) {
        tickets[thread].resize(partition[threads[thread]].receives.size());
        for (uint32_t index = 0; index < tickets[thread].size(); ++index) {
            order.push_back({thread, index});
        }
    }
    const auto receive_at = [&](Posted posted) -> const Receive& {
        return partition[threads[posted.thread]].receives[posted.index];
    };
    const auto posted_before = [&](Posted a, Posted b) {
        const Place& first = receive_at(a).posting;
        const Place& second = receive_at(b).posting;
        if (threads.size() == 1) {
            return first.point.order < second.point.order;
        }
        return std::tuple(partition.call_at(first).enter, first.location, first.point.order) <
               std::tuple(partition.call_at(second).enter, second.location, second.point.order);
    };
    if (!std::is_sorted(order.begin(), order.end(), posted_before)) {
        std::stable_sort(order.begin(), order.end(), posted_before);
    }
    for (const Posted posted : order) {
        tickets[posted.thread][posted.index] = queues.take(process, receive_at(posted).from);
    }
    return tickets;
}

void examine_receives(const Partition& partition, const SendQueues& queues, const Tickets& tickets,
                      Timeline& timeline, LateReceivers& late_receivers) {
    ReceiverWaits waits(partition, timeline, late_receivers);
    const ProcessId process = partition.process_of(timeline.location);
    for (size_t index = 0; index < tickets.size(); ++index) {
        const Receive& receive = timeline.receives[index];
        const auto describe = [&] {
            return describe_message(receive.from.peer, process, receive.from.tag);
        };
        const CallPathId path = timeline.path_of(receive.completion);
        if (tickets[index] == SendQueues::no_send) {
            timeline.ledger.charge("comms_recv"_metric, path, 1);
            timeline.problems.note(ProblemKind::UnmatchedReceive, describe);
            continue;
        }
        const SendSide send = queues.side(receive.from.peer, tickets[index]);
        timeline.ledger.charge(send.bytes > 0 ? "comms_recv"_metric : "syncs_recv"_metric, path, 1);
        timeline.ledger.charge("bytes_rcvd"_metric, path, send.bytes);
        if (receive.time < send.time) {
            timeline.problems.note(ProblemKind::ClockViolation, describe);
        }
        waits.add(send,
                  {receive.time, site_of(partition, receive.posting),
                   site_of(partition, {timeline.location, receive.completion})},
                  receive.from);
    }
    waits.finish();
}

}  // namespace

void match_messages(Partition& partition) {
    LateReceivers late_receivers(partition);
    {
        SendQueues queues(partition);
        partition.for_each_process([&](ProcessId process) {
            const std::vector<Tickets> tickets = pair_receives(partition, process, queues);
            const IdRange<LocationId> threads = partition.locations_of(process);
            for (const LocationId thread : threads) {
                Timeline& timeline = partition[thread];
                count_sends(partition, timeline);
                examine_receives(partition, queues, tickets[threads.offset(thread)], timeline,
                                 late_receivers);
                timeline.receives = std::vector<Receive>();
            }
        });
        queues.report_unmatched(partition);
    }
    partition.for_each_timeline([](Timeline& timeline) { timeline.sends = std::vector<Send>(); });
    late_receivers.deliver();
    partition.for_each_timeline([&](Timeline& timeline) {
        charge_late_receivers(timeline, late_receivers.take(timeline.location));
    });
}

}  // namespace waitscope::analysis
