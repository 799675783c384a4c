#pragma once

#include <cstdint>

// A recorded process may be a rank of torch.distributed. The last of its claims holds.
namespace waitscope::record {

void claim_rank(uint64_t rank, uint64_t size);
// By RANK and WORLD_SIZE, if they are set.
void claim_rank_from_environment();

}  // namespace waitscope::record
