#pragma once

#include <optional>

#include "analysis/match/dependencies.h"
#include "analysis/patterns/point_to_point.h"
#include "analysis/patterns/wrong_order.h"

namespace waitscope::analysis {

// Finds the waits in the messages that one location receives.
class ReceiverWaits {
public:
    ReceiverWaits(const Partition& partition, Timeline& timeline, Dependencies& dependencies);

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

    void add_late_sender(const SendSide& send, const ReceiveSide& receive, const Envelope& from);
    void post_late_receiver(const SendSide& send, const ReceiveSide& receive);
    void post_polling(const SendSide& send, const Site& site);
    void charge(const LateSender& late);
    uint32_t relative_rank(const Envelope& from) const;

    const Partition& partition_;
    Timeline& timeline_;
    Dependencies::Outbox dependencies_;
    WrongOrder wrong_order_;
    std::optional<LateSender> longest_in_call_;  // Of a call that completes several messages.
};

}  // namespace waitscope::analysis
