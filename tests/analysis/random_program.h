#pragma once

#include <functional>

#include "support/test_trace.h"

namespace waitscope::test {

// What a rank's clock shows at a true time.
using ClockError = std::function<uint64_t(uint32_t rank, uint64_t time)>;

// Simulates an MPI program of uneven work, messages of several kinds and collectives, in
// nanoseconds, with waits of about a millisecond.
void write_random_program(TestTrace& trace, uint32_t ranks, uint64_t seed, int steps,
                          const ClockError& clock = {});

}  // namespace waitscope::test
