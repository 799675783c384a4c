#pragma once

#include <functional>

#include "exchange/exchange.h"

namespace waitscope::exchange {

// Runs `work` once for each of `count` partitions in this process; the first runs on the calling
// thread. If one throws, the others end at their next exchange, and the exception is passed on.
void run_in_process(uint32_t count, const std::function<void(Exchange&)>& work);

}  // namespace waitscope::exchange
