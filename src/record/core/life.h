#pragma once

namespace waitscope::record {

// Has `flush` called when the process ends by _exit, which runs no exit handlers. It must be safe
// in a signal handler. There is room for one.
void at_immediate_exit(void (*flush)());

}  // namespace waitscope::record
