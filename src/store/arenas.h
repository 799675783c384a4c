#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

namespace waitscope::store {

// The size of a huge page. Arenas are made of one each, and one fault may map as much of a file.
inline constexpr size_t huge_page = size_t{2} << 20;

// Memory for blocks, up to a limit. It asks for huge pages and uses released pieces again, since
// page faults would otherwise take a quarter of an analysis. Any thread may use it.
class Arenas {
public:
    static constexpr size_t largest_piece = size_t{64} << 10;

    explicit Arenas(uint64_t limit) : arenas_left_(static_cast<int64_t>(limit / huge_page)) {}
    Arenas(const Arenas&) = delete;
    Arenas& operator=(const Arenas&) = delete;
    ~Arenas();

    // At least `bytes`, or nothing once the limit is reached.
    std::span<std::byte> allocate(size_t bytes);
    void release(std::span<std::byte> piece);

private:
    static constexpr size_t size_classes = 41;

    struct alignas(64) Pool {
        std::mutex mutex;
        std::vector<std::byte*> arenas;
        std::span<std::byte> unused;  // The rest of the last arena.
        std::array<std::vector<std::byte*>, size_classes> released;
    };

    Pool& pool_for(size_t size);
    bool add_arena(Pool& pool);

    std::atomic<int64_t> arenas_left_;
    // The first is for the largest pieces. Small ones are asked for so often that cores get their
    // own.
    std::array<Pool, 9> pools_;
};

}  // namespace waitscope::store
