#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <sys/uio.h>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace waitscope::record {

// Reads the program's structures. A signal may find them half changed, with pointers that lead
// anywhere, and so a guarded reader asks the kernel about each page before it touches it.
class MemoryReader {
public:
    explicit MemoryReader(bool is_guarded) : is_guarded_(is_guarded) {}

    // Another thread may unmap a page at any moment, so then the kernel must do the reading.
    static inline constinit thread_local bool reads_other_threads = false;

    // 0 if it cannot be read.
    template <class T = uintptr_t>
    [[gnu::always_inline]] T read(uintptr_t address) {
        T value{};
        if (is_guarded_ && reads_other_threads) {
            copy_by_kernel(address, &value, sizeof(T));
        } else if (address >= page_size && address % sizeof(T) == 0 &&
                   (!is_guarded_ || is_readable(address / page_size))) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof(T));
        }
        return value;
    }

private:
    static constexpr uintptr_t page_size = 4096;

    [[gnu::noinline]] static void copy_by_kernel(uintptr_t address, void* to, size_t size) {
        const iovec into{to, size};
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const iovec from{reinterpret_cast<void*>(address), size};
        ::syscall(SYS_process_vm_readv, ::syscall(SYS_gettid), &into, 1, &from, 1, 0);
    }

    // This call copies the signal set before it refuses the operation, and changes nothing.
    [[gnu::noinline]] bool is_readable(uintptr_t page) {
        uintptr_t& known = readable_[page % known_pages];
        if (known != page) {
            constexpr int no_operation = -1;
            const int error = errno;
            ::syscall(SYS_rt_sigprocmask, no_operation, page * page_size, nullptr,
                      sizeof(uint64_t));
            known = errno == EINVAL ? page : known;
            errno = error;
        }
        return known == page;
    }

    static constexpr size_t known_pages = 61;

    bool is_guarded_;
    uintptr_t readable_[known_pages] = {};
};

}  // namespace waitscope::record
