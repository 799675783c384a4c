#include "analysis/match/send_queues.h"

namespace waitscope::analysis {

SendQueues::SendQueues(Column<IncomingSend> sends)
    : sends_(std::move(sends)), followers_(sends_.store()) {
    store::sort(sends_, [](const IncomingSend& a, const IncomingSend& b) {
        return a.from.peer < b.from.peer;
    });
    for (auto first = sends_.begin(), last = first; first != sends_.end(); first = last) {
        const ProcessId sender = first->from.peer;
        last = std::partition_point(first, sends_.end(), [&](const IncomingSend& send) {
            return send.from.peer == sender;
        });
        senders_.insert(sender, {first.index(), last.index()});
    }
}

SendRef SendQueues::take_at(size_t index) {
    ++taken_;
    return std::exchange(sends_[index].send, {});
}

void SendQueues::queue_next(Sender& sender) {
    const size_t index = sender.next++;
    ++sender.queued;
    Queue& queue = *queues_.insert(sends_[index].from, {index, index});
    if (queue.last != index) {
        followers_.grow_to(sends_.size());
        followers_[std::exchange(queue.last, index)] = index;
    }
}

SendRef SendQueues::take(const Envelope& from) {
    Sender* sender = senders_.find(from.peer);
    if (sender == nullptr) {
        return {};
    }
    if (Queue* queue = sender->queued > 0 ? queues_.find(from) : nullptr) {
        const size_t index = queue->first;
        if (index == queue->last) {
            queues_.take(from);
        } else {
            queue->first = followers_[index];
        }
        --sender->queued;
        return take_at(index);
    }
    while (sender->next < sender->end && sends_[sender->next].from != from) {
        queue_next(*sender);
    }
    return sender->next < sender->end ? take_at(sender->next++) : SendRef();
}

bool SendQueues::has_send(const Envelope& from) {
    Sender* sender = senders_.find(from.peer);
    while (sender != nullptr && sender->next < sender->end && queues_.find(from) == nullptr) {
        queue_next(*sender);
    }
    return queues_.find(from) != nullptr;
}

}  // namespace waitscope::analysis
