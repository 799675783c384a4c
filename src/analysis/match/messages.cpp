#include "analysis/match/messages.h"

#include <fmt/core.h>

#include <tuple>

#include "analysis/mail.h"
#include "analysis/match/process_order.h"
#include "analysis/match/send_queues.h"

namespace waitscope::analysis {
namespace {

// Sends within the partition are only named. The others are copied to their receivers' partitions.
// MPI orders the sends of different threads only as far as the program does, so time decides.
void post_sends(const MessageReader& reader, ProcessId process, Outbox<IncomingSend>& nearby,
                Outbox<ImportedSend>& elsewhere) {
    const Partition& partition = reader.partition;
    const Table<Send>& sends = reader.records.sends;
    const auto post = [&](LocationId sender, uint32_t index) {
        const Send& send = sends[sender][index];
        const Envelope from{process, send.to.comm, send.to.tag, send.to.epoch};
        if (partition.processes().contains(send.to.peer)) {
            nearby.post(partition.locations_of(send.to.peer).first, {from, {sender, index}});
        } else if (partition.definitions().processes.ids().contains(send.to.peer)) {
            elsewhere.post(partition.locations_of(send.to.peer).first,
                           {from, reader.side_of(sender, send)});
        }
    };
    for_each_in_process(
        partition, sends, process, [](const Send& send) { return send.time; }, post);
}

Column<IncomingSend> with_imported(Column<IncomingSend> sends,
                                   const Column<ImportedSend>& imported) {
    for (uint32_t index = 0; index < imported.size(); ++index) {
        sends.push_back({imported[index].from, {imported[index].side.start.at.location, index}});
    }
    return sends;
}

// Pairs the receives of one process.
class Receiver {
public:
    Receiver(const MessageReader& reader, ProcessId process, Column<IncomingSend> sends,
             Table<SendRef>& paired)
        : partition_(reader.partition),
          calls_(reader.calls),
          receives_(reader.records.receives),
          process_(process),
          threads_(partition_.locations_of(process)),
          queues_(std::move(sends)),
          paired_(paired) {}

    // MPI pairs receives with sends in the order of posting, which need not be that of completion.
    void pair() {
        const Column<Receive>& first = receives_[threads_.first];
        const auto posted_before = [](const Receive& a, const Receive& b) {
            return a.posting.point.order < b.posting.point.order;
        };
        if (threads_.size() == 1 && std::is_sorted(first.begin(), first.end(), posted_before)) {
            for (const Receive& receive : first) {
                paired_[threads_.first].push_back(queues_.take(receive.from));
            }
            return;
        }
        for (const LocationId thread : threads_) {
            paired_[thread].grow_to(receives_[thread].size());
        }
        for (const Posting& posting : postings_in_order()) {
            paired_[posting.receiver][posting.index] =
                queues_.take(receives_[posting.receiver][posting.index].from);
        }
    }

    // After a gap in the recording, a message may have lost one of its ends, and all later ones of
    // its envelope would be paired one off. So they stay paired only if they come out even.
    void unpair_uneven(const Locations& locations, ProblemTable& problems) {
        FlatMap<Envelope, bool> uneven;
        for_each_after_gap(locations,
                           [&](LocationId /*thread*/, const Envelope& from, SendRef send) {
                               if (!send.is_known() || queues_.has_send(from)) {
                                   uneven[from] = true;
                               }
                           });
        for_each_after_gap(locations, [&](LocationId thread, const Envelope& from, SendRef& send) {
            if (uneven.find(from) != nullptr && std::exchange(send, {}).is_known()) {
                note_unmatched(from, problems[thread]);
            }
        });
    }

    void report_left_over(Column<Envelope>& unreceived, trace::Problems& problems) const {
        queues_.for_each_left_over([&](const Envelope& from) {
            note_unmatched(from, problems);
            unreceived.push_back(from);
        });
    }

private:
    struct Posting {
        Ticks time;
        LocationId poster;
        uint32_t order;
        LocationId receiver;
        uint32_t index;
    };

    Column<Posting> postings_in_order() const {
        Column<Posting> postings(partition_.store());
        for (const LocationId thread : threads_) {
            uint32_t index = 0;
            for (const Receive& receive : receives_[thread]) {
                const SyncPoint& at = receive.posting;
                const Ticks time = threads_.size() == 1 ? 0 : calls_.at(at).enter;
                postings.push_back({time, at.location, at.point.order, thread, index++});
            }
        }
        store::sort(postings, [](const Posting& a, const Posting& b) {
            return std::tie(a.time, a.poster, a.order) < std::tie(b.time, b.poster, b.order);
        });
        return postings;
    }

    template <class Visit>
    void for_each_after_gap(const Locations& locations, Visit&& visit) {
        for (const LocationId thread : threads_) {
            const Column<Receive>& receives = receives_[thread];
            for (size_t index = 0; locations[thread].gaps > 0 && index < receives.size(); ++index) {
                const Envelope& from = receives[index].from;
                if (from.peer != none<ProcessId> && from.epoch > 0) {
                    visit(thread, from, paired_[thread][index]);
                }
            }
        }
    }

    void note_unmatched(const Envelope& from, trace::Problems& problems) const {
        problems.note(ProblemKind::UnmatchedSend,
                      [&] { return describe_message(from.peer, process_, from.tag); });
    }

    const Partition& partition_;
    const Calls& calls_;
    const Table<Receive>& receives_;
    const ProcessId process_;
    const IdRange<LocationId> threads_;
    SendQueues queues_;
    Table<SendRef>& paired_;
};

}  // namespace

std::string describe_message(ProcessId sender, ProcessId receiver, uint32_t tag) {
    const auto name = [](ProcessId process) {
        return process == none<ProcessId> ? "an undefined rank"
                                          : fmt::format("rank {}", raw(process));
    };
    return fmt::format("{} to {}, tag {}", name(sender), name(receiver), tag);
}

Messages match_messages(const Partition& partition, const Locations& locations, const Calls& calls,
                        const PointToPoint& records, ProblemTable& problems) {
    Messages messages(partition);
    const MessageReader reader{partition, calls, records, messages};
    Mail<ImportedSend> exported(partition);
    Table<IncomingSend> incoming =
        mail_from_processes<IncomingSend>(partition, [&](ProcessId process, auto& nearby) {
            Outbox<ImportedSend> elsewhere(exported);
            post_sends(reader, process, nearby, elsewhere);
            elsewhere.flush();
        });
    messages.imported = exported.deliver();
    partition.for_each_process([&](ProcessId process) {
        const LocationId first = partition.locations_of(process).first;
        Receiver receiver(reader, process,
                          with_imported(std::move(incoming[first]), messages.imported[first]),
                          messages.sends_of_receives);
        receiver.pair();
        receiver.unpair_uneven(locations, problems);
        receiver.report_left_over(messages.unreceived[first], problems[first]);
    });
    return messages;
}

}  // namespace waitscope::analysis
