#pragma once

#include <optional>
#include <vector>

#include "analysis/partition.h"
#include "analysis/patterns/point_to_point.h"

namespace waitscope::analysis {

inline Site site_of(const Partition& partition, const Place& place) {
    const Timeline& timeline = partition[place.location];
    const Call& call = timeline.calls[place.point.call];
    return {call.enter, call.leave, place, timeline.paths[call.path].traits.kind};
}

// The sends that are addressed to a partition's processes, queued by sender and envelope.
// Sends from within the partition are not copied; the others come through the exchange.
class SendQueues {
public:
    using Ticket = uint32_t;  // Names one of a sender's sends.
    static constexpr Ticket no_send = UINT32_MAX;

    explicit SendQueues(const Partition& partition);

    // Takes the oldest send that fits. Different receivers may take theirs at the same time.
    Ticket take(ProcessId receiver, const Envelope& from) {
        if (from.peer == none<ProcessId>) {
            return no_send;
        }
        Sender& sender = senders_[from.peer];
        Ticket* head = sender.heads.find({receiver, from.context, from.tag});
        if (head == nullptr || *head == no_send) {
            return no_send;
        }
        return std::exchange(*head, sender.next[*head]);
    }

    SendSide side(ProcessId sender, Ticket ticket) const;

    bool has_send(ProcessId receiver, const Envelope& from) const {
        const Ticket* head = senders_[from.peer].heads.find({receiver, from.context, from.tag});
        return head != nullptr && *head != no_send;
    }

    // Reports the sends that were not taken, on their receivers' timelines.
    void report_unmatched(Partition& partition) const;

private:
    struct SendIndex {
        LocationId location;
        uint32_t index;
    };

    struct Sender {
        FlatMap<Envelope, Ticket> heads;
        std::vector<Ticket> next;
        // A ticket indexes one of these. If both are empty, it indexes the first thread's sends.
        std::vector<SendIndex> interleaved;
        std::vector<SendSide> imported;
    };

    void interleave_threads(ProcessId process);
    SendIndex locate(ProcessId process, Ticket ticket) const;
    size_t local_count(ProcessId process) const;
    const Envelope& local_envelope(ProcessId process, Ticket ticket) const;
    void import_from_other_partitions();
    template <class EnvelopeOf>
    void link(Sender& sender, size_t count, EnvelopeOf&& envelope_of) const;

    const Partition& partition_;
    IdVector<ProcessId, Sender> senders_;
};

// "rank 0 to rank 1, tag 7"
std::string describe_message(ProcessId sender, ProcessId receiver, uint32_t tag);

}  // namespace waitscope::analysis
