#include "otf2/chunk_file.h"

#include <algorithm>
#include <cstring>

namespace waitscope::otf2 {

FileEnd read_chunks(const File& file, size_t chunk_size, ChunkBuffer& buffer,
                    const std::function<codec::ChunkEnd(std::span<const uint8_t>)>& decode) {
    const uint64_t file_size = file.size();
    const std::span<uint8_t> bytes = buffer.take(chunk_size + codec::read_padding);
    for (uint64_t start = 0;; start += chunk_size) {
        const size_t wanted = std::min<uint64_t>(chunk_size, file_size - start);
        const size_t size = file.read_at(start, bytes.first(wanted));
        std::memset(bytes.data() + size, 0, codec::read_padding);
        const codec::ChunkEnd state = decode(bytes.first(size));
        if (size < chunk_size) {
            const bool cut = state == codec::ChunkEnd::MoreChunks;
            return {cut ? codec::ChunkEnd::Truncated : state, start};
        }
        if (state != codec::ChunkEnd::MoreChunks) {
            // A record that overruns a whole chunk was not cut off: it is damaged.
            const bool overrun = state == codec::ChunkEnd::Truncated;
            return {overrun ? codec::ChunkEnd::Corrupt : state, start};
        }
    }
}

}  // namespace waitscope::otf2
