#pragma once

#include "record/core/call.h"
#include "record/core/heartbeat.h"
#include "record/system/words.h"

// gloo runs a collective on a thread of its own, which then signals a condition. The training
// thread waits on that in code that is inlined, so the wait is found in the Pthread wrappers.
namespace waitscope::record::torch {

// Whether this thread has started collectives, and some are not complete.
bool may_await_collective();
// What such a thread waits for: a collective of the group in which it has last started one.
layout::Pending pending_collective();
// Any thread is about to signal a condition.
void note_signal(Word condition);
// Takes the collective whose completion has signalled it last. 0 if there is none.
uint64_t take_completion(Word condition);

template <class Wait>
int await_collective(const Registers& from, Word condition, Wait&& wait) {
    Location* location = Access(Access::If::Recorded, from.sp).get();
    if (location == nullptr) {
        return wait();
    }
    RuntimeCall call(*location, Region::GlooWait, from);
    location->note_pending(pending_collective());
    heartbeat::start_if_safe();
    take_completion(condition);
    const int result = call.run(wait);
    if (const uint64_t collective = take_completion(condition)) {
        call.write(
            trace::ParameterUnsignedInt{trace::parameter_ref::completes_collective, collective});
    } else {
        call.mark_as_in_vain();
    }
    return result;
}

}  // namespace waitscope::record::torch
