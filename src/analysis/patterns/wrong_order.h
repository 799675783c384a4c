#pragma once

#include <algorithm>
#include <deque>

#include "analysis/ledger.h"

namespace waitscope::analysis {

// A late sender was waited for in the wrong order if a message that had been sent before its own
// is received after it. One of these follows the receives of one location.
class WrongOrder {
public:
    struct LateSender {
        Ticks send_time;
        Ticks waited;
        CallPathId path;
        uint32_t sender;  // Relative to the communicator.
        bool has_data;
    };

    explicit WrongOrder(Ledger& ledger) : ledger_(ledger) {}

    void remember(const LateSender& instance) {
        if (recent_.size() == window) {
            recent_.pop_front();
        }
        recent_.push_back(instance);
        latest_send_ = std::max(latest_send_, instance.send_time);
    }

    // `sender()` gives the rank that sent the message which is received now.
    template <class Sender>
    void receive(Ticks send_time, Sender&& sender) {
        if (send_time < latest_send_) {
            expose(send_time, sender());
        }
    }

private:
    static constexpr size_t window = 100;

    void expose(Ticks send_time, uint32_t sender);

    Ledger& ledger_;
    std::deque<LateSender> recent_;
    Ticks latest_send_ = INT64_MIN;  // Nothing in `recent_` was sent later.
};

}  // namespace waitscope::analysis
