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

// The same without loops of tests, whose length would depend on the work. The odd ranks' work takes
// `slowdown` times as long as the seed has it.
void write_random_program(TestTrace& trace, uint32_t ranks, uint64_t seed, int steps,
                          uint64_t slowdown);

}  // namespace waitscope::test
