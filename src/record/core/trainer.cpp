#include "record/core/trainer.h"

#include <cstdlib>

#include "record/core/heartbeat.h"
#include "record/core/process.h"
#include "record/layout.h"

namespace waitscope::record {

// The port tells one job from another that the same command starts.
void claim_rank(uint64_t rank, uint64_t size) {
    constexpr uint64_t most_ranks = uint64_t{1} << 20;
    if (this_process.is_recording() && rank < size && size <= most_ranks) {
        const Unnoticed unnoticed;
        const char* port = std::getenv("MASTER_PORT");
        this_process.define(
            JournalLines().add(layout::word::trainer, port != nullptr ? port : "-", rank, size));
        heartbeat::start();
    }
}

void claim_rank_from_environment() {
    const Unnoticed unnoticed;
    const char* rank = std::getenv("RANK");
    const char* size = std::getenv("WORLD_SIZE");
    if (rank != nullptr && size != nullptr) {
        claim_rank(std::strtoull(rank, nullptr, 10), std::strtoull(size, nullptr, 10));
    }
}

}  // namespace waitscope::record
