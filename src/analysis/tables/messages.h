#pragma once

#include "analysis/tables/calls.h"
#include "analysis/tables/mpi.h"

namespace waitscope::analysis {

// A synchronisation point of a message, with the call that holds it.
struct MessageCall {
    Ticks enter;
    Ticks leave;
    SyncPoint at;
    CallKind kind;
    SendProtocol protocol;
};

struct SendSide {
    Ticks time;
    uint64_t bytes;
    MessageCall start;
    MessageCall completion;
};

struct ReceiveSide {
    Ticks time;
    MessageCall posting;
    MessageCall completion;
};

// Names the send that a receive was paired with.
struct SendRef {
    LocationId sender = none<LocationId>;  // None if there is no such send.
    uint32_t index = 0;  // Among the sender's sends, or the imported ones if it is not at hand.

    bool is_known() const { return sender != none<LocationId>; }
};

struct ImportedSend {
    Envelope from;
    SendSide side;
};

// The messages that a partition's locations have received.
struct Messages {
    explicit Messages(const Partition& partition)
        : sends_of_receives(partition), imported(partition), unreceived(partition) {}

    Table<SendRef> sends_of_receives;  // A row for each receive.
    // These two are at the first location of the process that the messages were sent to.
    Table<ImportedSend> imported;  // Sends from other partitions.
    Table<Envelope> unreceived;    // The envelopes of the sends that have no receive.
};

// Joins a message's rows in the tables that it is spread over.
struct MessageReader {
    const Partition& partition;
    const Calls& calls;
    const PointToPoint& records;
    const Messages& messages;

    [[gnu::always_inline]] MessageCall call_at(const SyncPoint& point) const {
        const CallTable& table = calls[point.location];
        const Call& call = table.at(point.point);
        const RegionTraits& traits = table.paths[call.path].traits;
        return {call.enter, call.leave, point, traits.kind, traits.protocol};
    }

    [[gnu::always_inline]] SendSide side_of(LocationId sender, const Send& send) const {
        return {send.time, send.bytes, call_at({sender, send.start}), call_at(send.completion)};
    }

    [[gnu::always_inline]] ReceiveSide side_of(LocationId receiver, const Receive& receive) const {
        return {receive.time, call_at(receive.posting), call_at({receiver, receive.completion})};
    }

    [[gnu::always_inline]] SendSide side_of(LocationId receiver, SendRef send) const {
        if (partition.locations().contains(send.sender)) {
            return side_of(send.sender, records.sends[send.sender][send.index]);
        }
        return messages.imported[partition.first_location_beside(receiver)][send.index].side;
    }

    // Calls visit(send side, receive) for the location's messages, in order of completion.
    template <class Visit>
    void for_each(LocationId receiver, Visit&& visit) const {
        const Column<SendRef>& sends = messages.sends_of_receives[receiver];
        for (size_t index = 0; index < sends.size(); ++index) {
            if (const SendRef send = sends[index]; send.is_known()) {
                visit(side_of(receiver, send), records.receives[receiver][index]);
            }
        }
    }
};

}  // namespace waitscope::analysis
