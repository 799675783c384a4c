#pragma once

#include <functional>

#include "exchange/exchange.h"
#include "launch/job.h"

// What `analyze` needs to be one of a launcher's ranks.
namespace waitscope::cli {

enum class MpiChoice : uint8_t { Auto, OpenMpi, Mpich, Off };

// Returns whether it went well on all ranks. Only rank 0 has an error thrown: a launcher may kill
// all ranks when the first one fails, and so the one that is about to say why.
bool run_on_ranks(const launch::Job& job, MpiChoice choice,
                  const std::function<void(exchange::Exchange&)>& work);

bool is_same_on_all(exchange::Exchange& exchange, uint64_t own);

uint32_t count_ranks_on_host(exchange::Exchange& exchange);

// A rank's share of the cores that it may run on.
uint32_t threads_for_rank(uint32_t ranks_on_host);

}  // namespace waitscope::cli
