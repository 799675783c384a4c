#include "analysis/match/pairing.h"

#include <algorithm>
#include <tuple>

namespace waitscope::analysis {
namespace {

using Tickets = std::vector<SendQueues::Ticket>;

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
        order.reserve(threads.size() == 1 ? tickets[thread].size() : 0);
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

// After a gap in the recording, a message may have lost one of its ends, and all later ones of its
// envelope would be paired one off. So they stay paired only if they come out even.
void unpair_uneven(Partition& partition, ProcessId process, const SendQueues& queues,
                   std::vector<Tickets>& tickets, Leftovers leftovers) {
    const IdRange<LocationId> threads = partition.locations_of(process);
    const auto for_each_after_gap = [&](const auto& visit) {
        for (const LocationId thread : threads) {
            Timeline& timeline = partition[thread];
            for (size_t index = 0; timeline.gaps > 0 && index < timeline.receives.size(); ++index) {
                const Envelope& from = timeline.receives[index].from;
                if (from.peer != none<ProcessId> &&
                    from.context >= partition.definitions().comms.size()) {
                    visit(timeline, from, tickets[threads.offset(thread)][index]);
                }
            }
        }
    };
    FlatMap<Envelope, bool> uneven;
    for_each_after_gap([&](Timeline& /*timeline*/, const Envelope& from, auto ticket) {
        uneven[from] |= ticket == SendQueues::no_send || queues.has_send(process, from);
    });
    for_each_after_gap([&](Timeline& timeline, const Envelope& from, auto& ticket) {
        if (uneven[from] && std::exchange(ticket, SendQueues::no_send) != SendQueues::no_send &&
            leftovers == Leftovers::Report) {
            timeline.problems.note(ProblemKind::UnmatchedSend,
                                   [&] { return describe_message(from.peer, process, from.tag); });
        }
    });
}

}  // namespace

void pair_messages(Partition& partition, Leftovers leftovers,
                   const std::function<void(Timeline&, const Received&)>& visit) {
    SendQueues queues(partition);
    partition.for_each_process([&](ProcessId process) {
        std::vector<Tickets> tickets = pair_receives(partition, process, queues);
        unpair_uneven(partition, process, queues, tickets, leftovers);
        const IdRange<LocationId> threads = partition.locations_of(process);
        for (const LocationId thread : threads) {
            Timeline& timeline = partition[thread];
            visit(timeline, Received(partition, queues, timeline, tickets[threads.offset(thread)]));
        }
    });
    if (leftovers == Leftovers::Report) {
        queues.report_unmatched(partition);
    }
}

}  // namespace waitscope::analysis
