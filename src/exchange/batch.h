#pragma once

#include <cassert>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace waitscope::exchange {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

// What one partition passes to another: values that are taken out in the order they were put in.
// Both sides are the same program, so values travel as their bytes.
class Batch {
public:
    template <Plain T>
    void put(const T& value) {
        append(&value, sizeof(T));
    }

    // For vectors, spans and strings of plain values.
    template <class List>
    void put_list(const List& list) {
        static_assert(Plain<typename List::value_type>);
        put(list.size());
        append(list.data(), list.size() * sizeof(typename List::value_type));
    }

    template <Plain T>
    T take() {
        T value;
        extract(&value, sizeof(T));
        return value;
    }

    template <class List>
    List take_list() {
        List list;
        list.resize(take<size_t>());
        extract(list.data(), list.size() * sizeof(typename List::value_type));
        return list;
    }

    bool exhausted() const { return taken_ == bytes_.size(); }

    // For those who carry it.
    std::span<const std::byte> bytes() const { return bytes_; }
    void reserve(size_t size) { bytes_.reserve(size); }
    void append(const void* data, size_t size) {
        const auto* first = static_cast<const std::byte*>(data);
        bytes_.insert(bytes_.end(), first, first + size);
    }

private:
    void extract(void* into, size_t size) {
        assert(size <= bytes_.size() - taken_);
        if (size > 0) {
            std::memcpy(into, bytes_.data() + taken_, size);
            taken_ += size;
        }
    }

    std::vector<std::byte> bytes_;
    size_t taken_ = 0;
};

}  // namespace waitscope::exchange
