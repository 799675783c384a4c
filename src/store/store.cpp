#include "store/store.h"

#include <algorithm>
#include <bit>
#include <cassert>

#include "base/memory.h"

namespace waitscope::store {
namespace {

uint64_t less_or_zero(uint64_t whole, uint64_t part) {
    return whole - std::min(whole, part);
}

}  // namespace

// A third each for blocks in memory, for resident pages of the file, and for all that is no table:
// definitions, the profile and buffers.
Budget Budget::within(uint64_t limit) {
    constexpr uint64_t for_buffers = uint64_t{24} << 20;
    const ResidentMemory now = resident_memory();
    const uint64_t room = less_or_zero(limit, now.total());
    return {less_or_zero(room, for_buffers) / 3, now.of_files + room / 3, limit - limit / 8};
}

Block Store::allocate(size_t bytes) {
    assert(bytes > 0 && bytes <= Block::full_size);
    const auto block_of = [](std::byte* data, size_t size, bool is_spilled) {
        return Block{data, static_cast<uint32_t>(size) & INT32_MAX, is_spilled};
    };
    if (const std::span<std::byte> piece = memory_.allocate(bytes); !piece.empty()) {
        return block_of(piece.data(), piece.size(), false);
    }
    const std::lock_guard lock(mutex_);
    if (!file_) {
        file_.emplace(budget_.folder);
    }
    const size_t size = std::bit_ceil(std::max(bytes, alignof(std::max_align_t)));
    return block_of(file_->allocate(size), size, true);
}

void Store::release(const Block& block) {
    if (block.is_spilled) {
        const std::lock_guard lock(mutex_);
        file_->release(block.data, block.size);
    } else {
        memory_.release({block.data, block.size});
    }
}

void Store::touch(const Block& block) {
    const std::atomic_ref<uint32_t> touched_in(block.touched_in);
    if (touched_in.load(std::memory_order_relaxed) ==
        eviction_round_.load(std::memory_order_relaxed)) {
        return;
    }
    if (touches_until_check_.fetch_sub(1, std::memory_order_relaxed) <= 0) {
        evict_if_needed();
    }
    touched_in.store(eviction_round_.load(std::memory_order_relaxed), std::memory_order_relaxed);
}

// The kernel decides how much a fault maps, so the resident size is measured and not counted. It is
// measured again before the room that is left can have been used up.
void Store::evict_if_needed() {
    constexpr uint64_t most_unchecked_touches = 64;
    const std::lock_guard lock(mutex_);
    const ResidentMemory now = resident_memory();
    const uint64_t room = std::min(less_or_zero(budget_.mapped, now.of_files),
                                   less_or_zero(budget_.resident, now.total()));
    // If the blocks that are in use at once do not fit, evicting at each touch would never end. So
    // a round lasts for some time, unless it has mapped more than a pass needs at once.
    constexpr std::chrono::milliseconds shortest_round(2);
    constexpr uint64_t enough_for_a_pass = uint64_t{14} << 20;
    if (room == 0 && (now.of_files > of_other_files_ + enough_for_a_pass ||
                      std::chrono::steady_clock::now() - last_eviction_ >= shortest_round)) {
        file_->evict_pages();
        of_other_files_ = resident_memory().of_files;
        ++eviction_round_;
        last_eviction_ = std::chrono::steady_clock::now();
    }
    touches_until_check_ = static_cast<int64_t>(std::min(room / huge_page, most_unchecked_touches));
}

uint64_t Store::spilled_bytes() const {
    const std::lock_guard lock(mutex_);
    return file_ ? file_->size() : 0;
}

}  // namespace waitscope::store
