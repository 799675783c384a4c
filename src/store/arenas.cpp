#include "store/arenas.h"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace waitscope::store {
namespace {

constexpr size_t smallest_piece = 64;

// There are four sizes to each doubling.
size_t rounded_up(size_t bytes) {
    const size_t step = std::bit_floor(std::max(bytes, smallest_piece)) / 4;
    return (std::max(bytes, smallest_piece) + step - 1) / step * step;
}

size_t class_of(size_t size) {
    const size_t doublings = std::bit_width(size / smallest_piece) - 1;
    return 4 * doublings + (size >> doublings) / (smallest_piece / 4) - 4;
}

}  // namespace

Arenas::~Arenas() {
    for (const Pool& pool : pools_) {
        std::ranges::for_each(pool.arenas, std::free);
    }
}

Arenas::Pool& Arenas::pool_for(size_t size) {
    return pools_[size == largest_piece
                      ? 0
                      : 1 + static_cast<size_t>(::sched_getcpu()) % (pools_.size() - 1)];
}

bool Arenas::add_arena(Pool& pool) {
    if (arenas_left_.fetch_sub(1, std::memory_order_relaxed) <= 0) {
        return false;
    }
    auto* arena = static_cast<std::byte*>(std::aligned_alloc(huge_page, huge_page));
    if (arena == nullptr) {
        throw std::bad_alloc();
    }
    ::madvise(pool.arenas.emplace_back(arena), huge_page, MADV_HUGEPAGE);
    pool.unused = {arena, huge_page};
    return true;
}

std::span<std::byte> Arenas::allocate(size_t bytes) {
    const size_t size = rounded_up(bytes);
    Pool& pool = pool_for(size);
    const std::lock_guard lock(pool.mutex);
    if (std::vector<std::byte*>& released = pool.released[class_of(size)]; !released.empty()) {
        std::byte* piece = released.back();
        released.pop_back();
        return {piece, size};
    }
    if (pool.unused.size() < size && !add_arena(pool)) {
        return {};
    }
    const std::span<std::byte> piece = pool.unused.first(size);
    pool.unused = pool.unused.subspan(size);
    return piece;
}

void Arenas::release(std::span<std::byte> piece) {
    Pool& pool = pool_for(piece.size());
    const std::lock_guard lock(pool.mutex);
    pool.released[class_of(piece.size())].push_back(piece.data());
}

}  // namespace waitscope::store
