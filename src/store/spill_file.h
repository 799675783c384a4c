#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "base/file.h"

namespace waitscope::store {

// A temporary file without a name, handed out in pieces that are read and written through a
// mapping. A piece keeps its address, whether or not its pages are resident. Not thread-safe.
class SpillFile {
public:
    explicit SpillFile(const Path& folder);
    SpillFile(const SpillFile&) = delete;
    SpillFile& operator=(const SpillFile&) = delete;
    ~SpillFile();

    // `bytes` must be a power of two. Throws an Error if the disk has no room.
    std::byte* allocate(size_t bytes);
    void release(std::byte* piece, size_t bytes);

    // Takes all pages out of the process's resident set. The kernel writes them out as it needs to.
    void evict_pages() const;

    uint64_t size() const { return size_; }

private:
    void grow();

    Path folder_;
    File file_;
    uint64_t size_ = 0;
    std::vector<std::span<std::byte>> mappings_;
    std::span<std::byte> unused_;                   // The rest of the last mapping.
    std::array<std::vector<std::byte*>, 32> free_;  // Released pieces, by the log of their size.
};

}  // namespace waitscope::store
