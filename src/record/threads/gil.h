#pragma once

#include "record/stack/unwinder.h"
#include "record/system/words.h"

// CPython makes its GIL of a mutex and a condition. A thread that wants it waits on the condition,
// with a timeout and so perhaps many times, and unlocks the mutex once it has the GIL.
namespace waitscope::record::gil {

// Before each timed wait of the interpreter.
void note_wait(Word condition, Word mutex);
// Before it signals a condition, which may be to drop the GIL.
void note_signal(const Registers& from, Word condition);
// After a thread that has been waiting has unlocked a mutex.
void note_unlock(const Registers& from, Word mutex);

}  // namespace waitscope::record::gil
