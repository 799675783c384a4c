#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

namespace waitscope {

struct HeapMemory {
    static void* allocate(size_t bytes) { return std::memset(::operator new(bytes), 0, bytes); }
    static void release(void* block, size_t /*bytes*/) { ::operator delete(block); }
};

// The hash table of the two hot paths, scanning and recording: open addressing over plain keys and
// values. `Memory` supplies zeroed blocks, so that the recorder can stay away from the heap.
template <class Key, class Value, class Memory = HeapMemory>
class FlatMap {
    static_assert(std::has_unique_object_representations_v<Key>, "keys are hashed as bytes");
    static_assert(std::is_trivially_copyable_v<Value>);

public:
    constexpr FlatMap() = default;
    FlatMap(const FlatMap&) = delete;
    FlatMap& operator=(const FlatMap&) = delete;
    FlatMap(FlatMap&& other) noexcept { swap(other); }
    FlatMap& operator=(FlatMap&& other) noexcept {
        swap(other);
        return *this;
    }
    ~FlatMap() {
        if (slots_ != nullptr) {
            Memory::release(slots_, capacity() * sizeof(Slot));
        }
    }

    explicit FlatMap(size_t expected_keys) { grow_to(std::bit_ceil(2 * expected_keys)); }

    size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }

    // Pointers to values are valid until the next insertion or removal.
    Value* find(const Key& key) { return lookup(key); }
    const Value* find(const Key& key) const { return lookup(key); }

    // The value of `key`, which is `initial` if the key is new. Null only if `Memory` gave null.
    Value* insert(const Key& key, const Value& initial = {}) {
        if (size_ * 2 >= capacity() && !grow()) [[unlikely]] {
            return nullptr;
        }
        Slot& slot = slots_[probe(key)];
        if (!slot.used) {
            slot = {key, true, initial};
            ++size_;
        }
        return &slot.value;
    }

    Value& operator[](const Key& key) { return *insert(key); }

    // Removes the key, and returns its value.
    [[gnu::always_inline]] std::optional<Value> take(const Key& key) {
        size_t hole = size_ == 0 ? 0 : probe(key);
        if (size_ == 0 || !slots_[hole].used) {
            return std::nullopt;
        }
        const Value taken = slots_[hole].value;
        // Later members of the cluster move up, so that lookups need no tombstones.
        for (size_t next = (hole + 1) & mask_; slots_[next].used; next = (next + 1) & mask_) {
            const size_t displacement = (next - home(slots_[next].key)) & mask_;
            if (displacement >= ((next - hole) & mask_)) {
                slots_[hole] = slots_[next];
                hole = next;
            }
        }
        slots_[hole].used = false;
        --size_;
        return taken;
    }

    // Calls visit(key, value) in no particular order.
    template <class Visit>
    void for_each(Visit&& visit) const {
        for (size_t i = 0; i < capacity(); ++i) {
            if (slots_[i].used) {
                visit(slots_[i].key, std::as_const(slots_[i].value));
            }
        }
    }

private:
    struct Slot {
        Key key;
        bool used;
        Value value;
    };

    size_t capacity() const { return slots_ == nullptr ? 0 : mask_ + 1; }

    size_t home(const Key& key) const {
        // Words no wider than the key's fields: a load that spans two fresh stores stalls.
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a key may be a pointer
        const auto words = std::bit_cast<std::array<uint32_t, sizeof(Key) / 4>>(key);
        // The capacity is mixed in, or copying one table into another in slot order would cluster.
        uint64_t hash = mask_;
#pragma GCC unroll 8
        for (const uint32_t word : words) {
            hash = (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15U;
        }
        return (hash >> 32) & mask_;
    }

    size_t probe(const Key& key) const {
        size_t position = home(key);
        while (slots_[position].used && !(slots_[position].key == key)) {
            position = (position + 1) & mask_;
        }
        return position;
    }

    Value* lookup(const Key& key) const {
        if (size_ == 0) {
            return nullptr;
        }
        Slot& slot = slots_[probe(key)];
        return slot.used ? &slot.value : nullptr;
    }

    bool grow() {
        return grow_to(slots_ == nullptr ? 8 : capacity() * 2);
    }

    [[gnu::noinline]] bool grow_to(size_t slots) {
        FlatMap larger;
        larger.slots_ = static_cast<Slot*>(Memory::allocate(slots * sizeof(Slot)));
        if (larger.slots_ == nullptr) {
            return false;
        }
        larger.mask_ = slots - 1;
        larger.size_ = size_;
        for_each([&](const Key& key, const Value& value) {
            larger.slots_[larger.probe(key)] = {key, true, value};
        });
        swap(larger);
        return true;
    }

    void swap(FlatMap& other) noexcept {
        std::swap(slots_, other.slots_);
        std::swap(mask_, other.mask_);
        std::swap(size_, other.size_);
    }

    Slot* slots_ = nullptr;
    size_t mask_ = 0;
    size_t size_ = 0;
};

}  // namespace waitscope
