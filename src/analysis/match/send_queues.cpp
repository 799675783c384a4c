#include "analysis/match/send_queues.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace waitscope::analysis {

std::string describe_message(ProcessId sender, ProcessId receiver, uint32_t tag) {
    const auto name = [](ProcessId process) {
        return process == none<ProcessId> ? "an undefined rank"
                                          : fmt::format("rank {}", raw(process));
    };
    return fmt::format("{} to {}, tag {}", name(sender), name(receiver), tag);
}

SendQueues::SendQueues(const Partition& partition)
    : partition_(partition), senders_(partition.definitions().processes.size()) {
    partition.for_each_process([&](ProcessId process) {
        interleave_threads(process);
        link(senders_[process], local_count(process),
             [&](Ticket ticket) { return local_envelope(process, ticket); });
    });
    if (partition.exchange().size() > 1) {
        import_from_other_partitions();
    }
}

template <class EnvelopeOf>
void SendQueues::link(Sender& sender, size_t count, EnvelopeOf&& envelope_of) const {
    sender.next.resize(count);
    for (auto ticket = static_cast<Ticket>(count); ticket-- > 0;) {
        const Envelope to = envelope_of(ticket);
        if (partition_.processes().contains(to.peer)) {
            sender.next[ticket] = std::exchange(*sender.heads.insert(to, no_send), ticket);
        }
    }
}

// MPI orders the sends of different threads only as far as the program does, so time decides.
void SendQueues::interleave_threads(ProcessId process) {
    const IdRange<LocationId> threads = partition_.locations_of(process);
    bool only_first_thread = true;
    for (const LocationId thread : threads) {
        only_first_thread &= thread == threads.first || partition_[thread].sends.empty();
    }
    if (only_first_thread) {
        return;
    }
    std::vector<SendIndex>& order = senders_[process].interleaved;
    for (const LocationId thread : threads) {
        for (uint32_t index = 0; index < partition_[thread].sends.size(); ++index) {
            order.push_back({thread, index});
        }
    }
    std::stable_sort(order.begin(), order.end(), [&](SendIndex a, SendIndex b) {
        return partition_[a.location].sends[a.index].time <
               partition_[b.location].sends[b.index].time;
    });
}

SendQueues::SendIndex SendQueues::locate(ProcessId process, Ticket ticket) const {
    const std::vector<SendIndex>& order = senders_[process].interleaved;
    return order.empty() ? SendIndex{partition_.locations_of(process).first, ticket}
                         : order[ticket];
}

size_t SendQueues::local_count(ProcessId process) const {
    size_t count = 0;
    for (const LocationId thread : partition_.locations_of(process)) {
        count += partition_[thread].sends.size();
    }
    return count;
}

const Envelope& SendQueues::local_envelope(ProcessId process, Ticket ticket) const {
    const SendIndex send = locate(process, ticket);
    return partition_[send.location].sends[send.index].to;
}

SendSide SendQueues::side(ProcessId sender, Ticket ticket) const {
    if (!partition_.processes().contains(sender)) {
        return senders_[sender].imported[ticket];
    }
    const SendIndex index = locate(sender, ticket);
    const Send& send = partition_[index.location].sends[index.index];
    return {send.time, send.bytes, site_of(partition_, {index.location, send.start}),
            site_of(partition_, send.completion)};
}

void SendQueues::import_from_other_partitions() {
    struct Export {
        ProcessId sender;
        Envelope to;
        SendSide side;
    };
    std::vector<exchange::Batch> outgoing(partition_.exchange().size());
    for (const ProcessId process : partition_.processes()) {
        for (Ticket ticket = 0; ticket < senders_[process].next.size(); ++ticket) {
            const Envelope& to = local_envelope(process, ticket);
            if (senders_.ids().contains(to.peer) && !partition_.processes().contains(to.peer)) {
                outgoing[partition_.owner_of(to.peer)].put(
                    Export{process, to, side(process, ticket)});
            }
        }
    }
    IdVector<ProcessId, std::vector<Envelope>> envelopes(senders_.size());
    for (exchange::Batch& batch : partition_.exchange().all_to_all(std::move(outgoing))) {
        while (!batch.exhausted()) {
            const auto send = batch.take<Export>();
            senders_[send.sender].imported.push_back(send.side);
            envelopes[send.sender].push_back(send.to);
        }
    }
    parallel_for(senders_.size(), [&](size_t index) {
        const std::vector<Envelope>& list = envelopes[id_at<ProcessId>(index)];
        if (!list.empty()) {
            link(senders_[id_at<ProcessId>(index)], list.size(),
                 [&](Ticket ticket) { return list[ticket]; });
        }
    });
}

void SendQueues::report_unmatched(Partition& partition) const {
    std::vector<std::pair<Ticket, Envelope>> left_over;
    for (const ProcessId process : senders_.ids()) {
        const Sender& sender = senders_[process];
        left_over.clear();
        sender.heads.for_each([&](const Envelope& to, Ticket head) {
            if (head != no_send) {
                left_over.emplace_back(head, to);
            }
        });
        std::sort(left_over.begin(), left_over.end(),
                  [](const auto& a, const auto& b) { return a.first < b.first; });
        for (const auto& [head, to] : left_over) {
            uint64_t count = 0;
            for (Ticket ticket = head; ticket != no_send; ticket = sender.next[ticket]) {
                ++count;
            }
            Timeline& receiver = partition[partition.locations_of(to.peer).first];
            receiver.problems.add(ProblemKind::UnmatchedSend,
                                  describe_message(process, to.peer, to.tag), count);
            receiver.unreceived.push_back({process, to.context, to.tag});
        }
    }
}

}  // namespace waitscope::analysis
