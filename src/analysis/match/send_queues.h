#pragma once

#include "analysis/tables/messages.h"

namespace waitscope::analysis {

// A send, as the process that it is addressed to gets to know of it.
struct IncomingSend {
    Envelope from;
    SendRef send;
};

// The sends to one process, queued by their envelopes. It looks ahead only as far as a receive
// needs, so its hash table stays small even if every message has a tag of its own.
class SendQueues {
public:
    // The sends of each sender must be in order.
    explicit SendQueues(Column<IncomingSend> sends);

    // Takes the oldest send that fits, if there is one.
    SendRef take(const Envelope& from);
    bool has_send(const Envelope& from);

    // Calls visit(envelope) for each send that was not taken, by sender and then in order.
    template <class Visit>
    void for_each_left_over(Visit&& visit) const {
        for (size_t index = 0; taken_ < sends_.size() && index < sends_.size(); ++index) {
            if (sends_[index].send.is_known()) {
                visit(sends_[index].from);
            }
        }
    }

private:
    struct Sender {
        size_t next;  // The first of its sends that nobody has looked at.
        size_t end;
        size_t queued = 0;
    };

    struct Queue {
        size_t first;
        size_t last;
    };

    SendRef take_at(size_t index);
    void queue_next(Sender& sender);

    Column<IncomingSend> sends_;  // One that is taken loses its SendRef.
    Column<size_t> followers_;    // Of a queued send, the next in its queue.
    FlatMap<ProcessId, Sender> senders_;
    FlatMap<Envelope, Queue> queues_;
    size_t taken_ = 0;
};

}  // namespace waitscope::analysis
