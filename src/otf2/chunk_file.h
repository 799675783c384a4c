#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/file.h"
#include "codec/wire.h"

namespace waitscope::otf2 {

// Memory for one chunk, kept from file to file.
using ChunkBuffer = std::vector<uint8_t>;

struct FileEnd {
    codec::ChunkEnd state = codec::ChunkEnd::EndOfFile;  // Never MoreChunks.
    uint64_t chunk_start = 0;                            // Of the last chunk that was read.
};

// Hands each chunk, padded as the codec needs, to `decode`, until that reports an end.
FileEnd read_chunks(const File& file, size_t chunk_size, ChunkBuffer& buffer,
                    const std::function<codec::ChunkEnd(std::span<const uint8_t>)>& decode);

}  // namespace waitscope::otf2
