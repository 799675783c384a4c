#pragma once

#include <cstdint>
#include <mutex>
#include <span>

#include "base/file.h"

namespace waitscope::report {

// Lists that are too large for memory, in a file without a name. They are read through a mapping,
// so the system decides how much of them stays in memory.
class IndexFile {
public:
    template <class T>
    struct List {
        uint64_t offset = 0;
        size_t size = 0;
    };

    explicit IndexFile(const Path& folder);
    IndexFile(const IndexFile&) = delete;
    IndexFile& operator=(const IndexFile&) = delete;
    ~IndexFile();

    // Any thread may call it.
    template <class T>
    List<T> append(const std::vector<T>& items) {
        static_assert(sizeof(T) % alignof(uint64_t) == 0);
        return {append_bytes(
                    {reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof(T)}),
                items.size()};
    }

    // Ends the writing.
    void map();

    template <class T>
    std::span<const T> operator[](List<T> list) const {
        return {reinterpret_cast<const T*>(static_cast<const uint8_t*>(mapping_) + list.offset),
                list.size};
    }

private:
    uint64_t append_bytes(std::span<const uint8_t> bytes);

    Path folder_;
    File file_;
    std::mutex mutex_;
    uint64_t size_ = 0;
    void* mapping_ = nullptr;
};

}  // namespace waitscope::report
