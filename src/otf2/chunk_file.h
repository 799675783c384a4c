#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/file.h"
#include "codec/wire.h"

namespace waitscope::otf2 {

// Memory for one chunk, kept from file to file.
class ChunkBuffer {
public:
    // Not zeroed: a small file touches only a little of a large chunk.
    std::span<uint8_t> take(size_t size) {
        if (size > size_) {
            bytes_ = std::make_unique_for_overwrite<uint8_t[]>(size);
            size_ = size;
        }
        return {bytes_.get(), size};
    }

private:
    std::unique_ptr<uint8_t[]> bytes_;
    size_t size_ = 0;
};

struct FileEnd {
    codec::ChunkEnd state = codec::ChunkEnd::EndOfFile;  // Never MoreChunks.
    uint64_t chunk_start = 0;                            // Of the last chunk that was read.
};

// Hands each chunk, padded as the codec needs, to `decode`, until that reports an end.
FileEnd read_chunks(const File& file, size_t chunk_size, ChunkBuffer& buffer,
                    const std::function<codec::ChunkEnd(std::span<const uint8_t>)>& decode);

}  // namespace waitscope::otf2
