#pragma once

#include "record/stack/unwinder.h"

namespace waitscope::record {

// Before a fork. Returns true if the child is to be recorded, and then so is this thread.
bool prepare_for_worker(const Registers& from);
// As any child starts that may become a worker.
void mark_birth();
// In a forked child that is to be recorded.
void begin_worker();
// A child that calls exec was no worker after all.
void end_worker_before_exec();

}  // namespace waitscope::record
