#pragma once

#include <algorithm>

#include "analysis/tables/messages.h"

namespace waitscope::analysis {

// Each pattern gives the time waited, or 0. The wait never outlasts its call, whatever the clocks.

inline Ticks late_sender(const SendSide& send, const ReceiveSide& receive) {
    if (receive.completion.kind == CallKind::Test) {
        return 0;
    }
    const Ticks until = std::min(send.start.enter, receive.completion.leave);
    return std::max<Ticks>(0, until - receive.completion.enter);
}

inline Ticks late_receiver(const SendSide& send, const ReceiveSide& receive) {
    const CallKind kind = send.completion.kind;
    const bool can_block =
        kind == CallKind::BlockingSend || kind == CallKind::WaitOne || waits_for_many(kind);
    const Ticks posted = receive.posting.enter;
    const bool posted_meanwhile = send.completion.enter < posted && posted < send.completion.leave;
    return can_block && posted_meanwhile ? posted - send.completion.enter : 0;
}

// The time in a run of probes or tests before `ready`. Where that falls among the earlier calls of
// the run, they are taken to be evenly spread. A blocking probe that was over before `ready` was
// for another message, unless it is by so little that the clocks are more likely to blame.
inline Ticks polling(const Polls& polls, CallKind kind, Ticks ready) {
    if (kind == CallKind::Probe &&
        ready - polls.last_leave > (polls.last_leave - polls.last_enter) / 4) {
        return 0;
    }
    const Ticks in_last = std::clamp(ready, polls.last_enter, polls.last_leave) - polls.last_enter;
    if (ready >= polls.earlier_leave) {
        return polls.earlier_time + in_last;
    }
    const auto before = static_cast<__int128>(std::max<Ticks>(0, ready - polls.first_enter));
    return ready <= polls.first_enter
               ? 0
               : static_cast<Ticks>(polls.earlier_time * before /
                                    (polls.earlier_leave - polls.first_enter));
}

}  // namespace waitscope::analysis
