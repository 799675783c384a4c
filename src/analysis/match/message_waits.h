#pragma once

#include <optional>

#include "analysis/mail.h"
#include "analysis/patterns/point_to_point.h"
#include "analysis/patterns/wrong_order.h"

// A call that completes several messages waits for all of them at once, so only one of their waits
// counts. That choice is made here, on the location that waited.
namespace waitscope::analysis {

struct LateReceiver {
    Wait wait;
    uint32_t send_order;
    bool has_data;
};

using LateReceivers = Mail<LateReceiver>;

// Finds the waits in the messages that one location receives.
class ReceiverWaits {
public:
    ReceiverWaits(const Partition& partition, Timeline& timeline, LateReceivers& late_receivers);

    // In order of completion.
    void add(const SendSide& send, const ReceiveSide& receive, const Envelope& from);
    void finish();

private:
    struct LateSender {
        Wait wait;
        Ticks send_time;
        Envelope from;
        bool has_data;
    };

    void charge(const LateSender& late);
    uint32_t relative_rank(const Envelope& from) const;

    const Definitions& definitions_;
    Timeline& timeline_;
    LateReceivers::Outbox late_receivers_;
    WrongOrder wrong_order_;
    std::optional<LateSender> longest_in_call_;
};

// Must follow the late senders of the same timeline, which take precedence in a shared call.
void charge_late_receivers(Timeline& timeline, std::vector<LateReceiver> candidates);

}  // namespace waitscope::analysis
