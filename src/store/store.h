#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>

#include "base/temporary.h"
#include "store/arenas.h"
#include "store/spill_file.h"

namespace waitscope::store {

struct Budget {
    // Shares out a limit on the process's resident size, given what the process holds now.
    static Budget within(uint64_t limit);

    uint64_t in_memory = UINT64_MAX;  // For blocks. Further ones go to a file.
    uint64_t mapped = UINT64_MAX;     // For the resident pages of all mapped files.
    uint64_t resident = UINT64_MAX;   // For the whole process.
    Path folder = temporary_root();
};

// Room for some rows of a column, in memory or in the store's file.
struct Block {
    static constexpr size_t full_size = Arenas::largest_piece;

    std::byte* data = nullptr;
    uint32_t size : 31 = 0;
    uint32_t is_spilled : 1 = 0;
    mutable uint32_t touched_in = 0;  // The last eviction round in which it was used.
};

// Gives columns their blocks: from memory while the budget lasts, and then from a temporary file.
// Blocks never move. The file's pages are evicted whenever too many are resident, and come back
// when they are next used, so a reference into a block stays valid. Any thread may use a store.
class Store {
public:
    explicit Store(Budget budget = {}) : budget_(std::move(budget)) {}
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;

    // At least `bytes`, which must not exceed a full block. Throws an Error if the disk is full.
    Block allocate(size_t bytes);
    void release(const Block& block);

    // Must precede the use of a spilled block. That is how the resident size is kept in bounds.
    void touch(const Block& block);

    // The size of the temporary file, which is 0 if nothing has spilled.
    uint64_t spilled_bytes() const;

private:
    void evict_if_needed();

    const Budget budget_;
    Arenas memory_{budget_.in_memory};
    std::atomic<uint32_t> eviction_round_ = 1;
    std::atomic<int64_t> touches_until_check_ = 0;

    mutable std::mutex mutex_;  // For all below.
    std::chrono::steady_clock::time_point last_eviction_;
    uint64_t of_other_files_ = 0;  // What was still resident after it, such as the code.
    std::optional<SpillFile> file_;
};

}  // namespace waitscope::store
