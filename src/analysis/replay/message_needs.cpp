// A receive needs its send. A send needs its receive only if the library holds the message back
// until that is posted, which is the rendezvous protocol. The other one is called eager.

#include <atomic>

#include "analysis/patterns/point_to_point.h"
#include "analysis/replay/needs.h"

namespace waitscope::analysis {
namespace {

// No common library holds back messages of this size or less.
constexpr uint64_t always_eager_bytes = 4000;

// A send that was over before its receive began proves that messages of its size are eager.
uint64_t largest_eager_message(const MessageReader& messages) {
    const Partition& partition = messages.partition;
    ByLocation<uint64_t> largest(partition);
    std::atomic<bool> has_large_ones = false;
    partition.for_each_location([&](LocationId location) {
        const Column<Send>& sends = messages.records.sends[location];
        if (std::any_of(sends.begin(), sends.end(),
                        [](const Send& send) { return send.bytes > always_eager_bytes; })) {
            has_large_ones = true;
        }
    });
    if (partition.exchange().sum(has_large_ones ? 1 : 0) == 0) {
        return always_eager_bytes;
    }
    partition.for_each_location([&](LocationId location) {
        uint64_t& bytes = largest[location];
        messages.for_each(location, [&](const SendSide& send, const Receive& receive) {
            if (send.bytes > bytes && send.start.protocol == SendProtocol::ByLibrary &&
                send.completion.leave < messages.calls.at(receive.posting).enter) {
                bytes = send.bytes;
            }
        });
    });
    uint64_t own = always_eager_bytes;
    for (const uint64_t bytes : largest) {
        own = std::max(own, bytes);
    }
    return std::ranges::max(partition.exchange().join(std::vector{own}));
}

class MessageNeeds {
public:
    MessageNeeds(const MessageReader& messages, uint64_t eager_bytes, GraphWriter& writer)
        : messages_(messages),
          eager_bytes_(eager_bytes),
          longest_eager_send_(
              static_cast<Ticks>(messages.partition.definitions().ticks_per_second / 10'000)),
          writer_(writer) {}

    [[gnu::always_inline]] void add(const SendSide& send, const ReceiveSide& receive) {
        const GraphWriter::Source sent{NodeRef::call_of(send.start.at), send.start.enter};
        writer_.add_need(receive.completion.at, sent, waits_from(receive.completion));
        if (receive.posting.kind == CallKind::Probe || receive.posting.kind == CallKind::Iprobe) {
            writer_.add_need(receive.posting.at, sent, waits_from(receive.posting));
        }
        if (is_rendezvous(send, receive)) {
            writer_.add_need(send.completion.at,
                             {NodeRef::call_of(receive.posting.at), receive.posting.enter});
        }
    }

private:
    // A small message is held back too if the receiver's buffers are full, which its wait shows.
    bool is_rendezvous(const SendSide& send, const ReceiveSide& receive) const {
        if (receive.posting.enter >= send.completion.leave ||
            send.start.protocol == SendProtocol::Buffered) {
            return false;
        }
        return send.start.protocol == SendProtocol::Synchronous || send.bytes > eager_bytes_ ||
               late_receiver(send, receive) > longest_eager_send_;
    }

    // The probes and failed tests before a call were waiting too.
    Ticks waits_from(const MessageCall& call) const {
        const Column<Polls>& all = messages_.records.polls[call.at.location];
        if (all.empty()) {
            return Need::at_enter;
        }
        Ticks from = call.enter;
        for (const Polls& polls : polls_for(all, call.at.point.call)) {
            from -= polls.earlier_time + polls.last_leave - polls.last_enter;
        }
        return from;
    }

    const MessageReader& messages_;
    const uint64_t eager_bytes_;
    const Ticks longest_eager_send_;
    GraphWriter& writer_;
};

}  // namespace

void add_message_needs(const Partition& partition, const WaitStates& states, GraphParts& parts) {
    const MessageReader messages{partition, states.scan.calls, states.scan.point_to_point,
                                 states.messages};
    const uint64_t eager_bytes = largest_eager_message(messages);
    partition.for_each_location([&](LocationId location) {
        GraphWriter writer(parts, location);
        MessageNeeds needs(messages, eager_bytes, writer);
        messages.for_each(location, [&](const SendSide& send, const Receive& receive) {
            needs.add(send, messages.side_of(location, receive));
        });
        writer.flush();
    });
}

}  // namespace waitscope::analysis
