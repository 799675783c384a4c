#pragma once

#include <functional>

#include "exchange/exchange.h"
#include "exchange/transport.h"

namespace waitscope::exchange {

// Far below the 2 GB that MPI can count, and small beside a rank's share of a trace.
inline constexpr size_t usual_round_bytes = size_t{8} << 20;

// Runs `work` as one of the transport's ranks, and returns whether it went well on all of them. If
// not, it ends everywhere, and rank 0 alone throws the first rank's error.
bool run_on_network(Transport& transport, const std::function<void(Exchange&)>& work,
                    size_t round_bytes = usual_round_bytes);

}  // namespace waitscope::exchange
