#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include "record/system/system.h"

namespace waitscope::record {

// An array for the length of one call. Small ones are on the stack; large ones reuse the pages of
// the thread's last large one. It is empty if memory runs out.
template <class T>
class Scratch {
    static_assert(std::is_trivially_destructible_v<T>);

public:
    explicit Scratch(int size) : size_(size > 0 ? size : 0) {
        if (size_ * element_size > sizeof(small_)) [[unlikely]] {
            borrow_pages();
        }
    }

    // A copy of `values`, which may be null.
    Scratch(const T* values, int size) : Scratch(values == nullptr ? 0 : size) {
        std::copy_n(values, size_, data());
    }

    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    ~Scratch() {
        if (pages_.memory != nullptr) [[unlikely]] {
            release(std::exchange(spare_, pages_));
        }
    }

    int size() const { return size_; }
    T* data() const { return static_cast<T*>(pages_.memory != nullptr ? pages_.memory : small_); }
    T& operator[](int index) const { return data()[index]; }

private:
    static constexpr size_t element_size = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

    struct Pages {
        void* memory = nullptr;
        size_t bytes = 0;
    };

    static void release(Pages pages) {
        if (pages.memory != nullptr) {
            PageMemory::release(pages.memory, pages.bytes);
        }
    }

    void borrow_pages() {
        const size_t bytes = size_ * element_size;
        pages_ = std::exchange(spare_, {});
        if (pages_.bytes < bytes) {
            release(pages_);
            pages_ = {PageMemory::allocate(2 * bytes), 2 * bytes};
            size_ = pages_.memory == nullptr ? 0 : size_;
        }
    }

    static inline constinit thread_local Pages spare_{nullptr, 0};

    alignas(T) mutable unsigned char small_[1024];
    Pages pages_;
    int size_;
};

}  // namespace waitscope::record
