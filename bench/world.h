#pragma once

#include <functional>

#include "otf2/archive_writer.h"

namespace waitscope::bench {

inline constexpr trace::CommRef world{0};

// Pseudo-random, and the same on every run.
inline uint64_t work_time(uint32_t rank, uint64_t step, uint32_t kernel) {
    uint64_t hash = ((step * 1'000'003 + rank) * 16 + kernel) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ (hash >> 31)) * 0xd6e8feb86659fd93U;
    return 5000 + (hash >> 40) % 5000;
}

// Completes an archive of MPI ranks on one host. write_rank(rank, file) returns its event count.
void write_world(otf2::ArchiveWriter& writer, uint32_t ranks,
                 const std::function<uint64_t(uint32_t, const Path&)>& write_rank);

}  // namespace waitscope::bench
