#include "analysis/match/messages.h"

#include <algorithm>
#include <tuple>

#include "analysis/match/message_waits.h"
#include "analysis/match/send_queues.h"

namespace waitscope::analysis {
namespace {

using Tickets = std::vector<SendQueues::Ticket>;

// Counts messages by call path in an array, which is several times quicker than the ledger.
class MessageCounts {
public:
    explicit MessageCounts(Timeline& timeline)
        : timeline_(timeline), by_path_(timeline.paths.size()) {}

    void add(Point point, uint64_t bytes) {
        Counts& counts = by_path_[timeline_.calls[point.call].path];
        ++(bytes > 0 ? counts.with_data : counts.empty);
        counts.bytes += bytes;
    }

    void charge(MetricId with_data, MetricId empty, MetricId bytes) const {
        for (const LocalPathId path : by_path_.ids()) {
            const CallPathId global = timeline_.global_paths[path];
            timeline_.ledger.charge(with_data, global, by_path_[path].with_data);
            timeline_.ledger.charge(empty, global, by_path_[path].empty);
            timeline_.ledger.charge(bytes, global, by_path_[path].bytes);
        }
    }

private:
    struct Counts {
        uint64_t with_data = 0;
        uint64_t empty = 0;
        uint64_t bytes = 0;
    };

    Timeline& timeline_;
    IdVector<LocalPathId, Counts> by_path_;
};

void count_sends(const Partition& partition, Timeline& timeline) {
    MessageCounts counts(timeline);
    for (const Send& send : timeline.sends) {
        counts.add(send.start, send.bytes);
        if (send.to.peer == none<ProcessId>) {
            timeline.problems.note(ProblemKind::UnmatchedSend, [&] {
                return describe_message(partition.process_of(timeline.location), send.to.peer,
                                        send.to.tag);
            });
        }
    }
    counts.charge("comms_send"_metric, "syncs_send"_metric, "bytes_sent"_metric);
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

void examine_receives(const Partition& partition, const SendQueues& queues, const Tickets& tickets,
                      Timeline& timeline, LateReceivers& late_receivers) {
    ReceiverWaits waits(partition, timeline, late_receivers);
    MessageCounts counts(timeline);
    const ProcessId process = partition.process_of(timeline.location);
    for (size_t index = 0; index < tickets.size(); ++index) {
        const Receive& receive = timeline.receives[index];
        const auto describe = [&] {
            return describe_message(receive.from.peer, process, receive.from.tag);
        };
        if (tickets[index] == SendQueues::no_send) {
            timeline.charge("comms_recv"_metric, receive.completion, 1);
            timeline.problems.note(ProblemKind::UnmatchedReceive, describe);
            continue;
        }
        const SendSide send = queues.side(receive.from.peer, tickets[index]);
        counts.add(receive.completion, send.bytes);
        if (receive.time < send.time) {
            timeline.problems.note(ProblemKind::ClockViolation, describe);
        }
        waits.add(send,
                  {receive.time, site_of(partition, receive.posting),
                   site_of(partition, {timeline.location, receive.completion})},
                  receive.from);
    }
    waits.finish();
    counts.charge("comms_recv"_metric, "syncs_recv"_metric, "bytes_rcvd"_metric);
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
