#pragma once

#include <functional>
#include <vector>

#include "analysis/match/send_queues.h"

namespace waitscope::analysis {

// The messages that one location received, in order of completion.
class Received {
public:
    Received(const Partition& partition, const SendQueues& queues, const Timeline& timeline,
             const std::vector<SendQueues::Ticket>& tickets)
        : partition_(partition), queues_(queues), timeline_(timeline), tickets_(tickets) {}

    size_t size() const { return tickets_.size(); }
    bool has_send(size_t index) const { return tickets_[index] != SendQueues::no_send; }

    SendSide send(size_t index) const {
        return queues_.side(timeline_.receives[index].from.peer, tickets_[index]);
    }

    ReceiveSide receive(size_t index) const {
        const Receive& receive = timeline_.receives[index];
        return {receive.time, site_of(partition_, receive.posting),
                site_of(partition_, {timeline_.location, receive.completion})};
    }

private:
    const Partition& partition_;
    const SendQueues& queues_;
    const Timeline& timeline_;
    const std::vector<SendQueues::Ticket>& tickets_;
};

enum class Leftovers : uint8_t { Report, Ignore };

// Pairs sends with receives, in the receiver's partition, and shows each timeline its messages.
void pair_messages(Partition& partition, Leftovers leftovers,
                   const std::function<void(Timeline&, const Received&)>& visit);

}  // namespace waitscope::analysis
