#pragma once

#include <algorithm>
#include <cassert>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "store/cursor.h"
#include "store/store.h"

namespace waitscope::store {

// A list of plain rows that may be larger than memory. Any row can be had by its index, but it is
// quick only to go through them in order, forward or backward. Threads may read it at once, or
// write different rows. Adding a row ends the life of references to others, but not that of
// cursors.
template <class T, class Index = size_t>
class Column {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    using value_type = T;
    using iterator = Cursor<Column, T>;
    using const_iterator = Cursor<const Column, const T>;

    static constexpr size_t rows_per_block = Block::full_size / sizeof(T);

    explicit Column(Store& store) : store_(&store) {}
    Column(Column&& other) noexcept : store_(other.store_) { swap(other); }
    Column& operator=(Column&& other) noexcept {
        Column(std::move(other)).swap(*this);
        return *this;
    }
    ~Column() {
        for (const Block& block : blocks_) {
            store_->release(block);
        }
    }

    Store& store() const { return *store_; }
    size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    Index next_index() const { return static_cast<Index>(size_); }

    [[gnu::always_inline]] T& row(size_t index) { return *address_of(index); }
    [[gnu::always_inline]] const T& row(size_t index) const { return *address_of(index); }
    [[gnu::always_inline]] T& operator[](Index index) { return row(static_cast<size_t>(index)); }
    [[gnu::always_inline]] const T& operator[](Index index) const {
        return row(static_cast<size_t>(index));
    }
    const T& front() const { return row(0); }
    T& back() { return row(size_ - 1); }
    const T& back() const { return row(size_ - 1); }

    iterator begin() { return {*this, 0}; }
    iterator end() { return {*this, size_}; }
    const_iterator begin() const { return {*this, 0}; }
    const_iterator end() const { return {*this, size_}; }
    const_iterator cursor(size_t index) const { return {*this, index}; }

    // The rows from `first` on that lie together in memory, up to `last` at most.
    std::span<const T> contiguous(size_t first, size_t last) const {
        return {address_of(first), std::min(last - first, rows_per_block - first % rows_per_block)};
    }

    // Adds a row that the caller must fill. That spares hot loops a copy.
    [[gnu::always_inline]] T& add() {
        if (next_ == writable_end_) [[unlikely]] {
            make_room();
        }
        ++size_;
        return *next_++;
    }

    // `row` must not be one of this column's.
    [[gnu::always_inline]] void push_back(const T& row) { add() = row; }

    void append(std::span<const T> rows) {
        while (!rows.empty()) {
            if (next_ == writable_end_) {
                make_room(rows.size());
            }
            const size_t count = std::min<size_t>(rows.size(), writable_end_ - next_);
            next_ = std::copy_n(rows.data(), count, next_);
            size_ += count;
            rows = rows.subspan(count);
        }
    }

    void append(const Column& other) {
        for (size_t done = 0; done < other.size();) {
            const std::span<const T> rows = other.contiguous(done, other.size());
            append(rows);
            done += rows.size();
        }
    }

    void grow_to(size_t size, const T& filler = {}) {
        while (size_ < size) {
            if (next_ == writable_end_) {
                make_room(size - size_);
            }
            const size_t count = std::min<size_t>(size - size_, writable_end_ - next_);
            next_ = std::fill_n(next_, count, filler);
            size_ += count;
        }
    }

    // Gives back the room after the last row, which adds up over many short columns.
    void shrink_to_fit() {
        const size_t used = size_ % rows_per_block * sizeof(T);
        if (used > 0 && !blocks_.back().is_spilled && used < blocks_.back().size * size_t{3} / 4) {
            resize_last_block(used);
        }
    }

private:
    void swap(Column& other) noexcept {
        std::swap(store_, other.store_);
        blocks_.swap(other.blocks_);
        std::swap(size_, other.size_);
        std::swap(next_, other.next_);
        std::swap(writable_end_, other.writable_end_);
    }

    [[gnu::always_inline]] T* rows_of(const Block& block) const {
        if (block.is_spilled) [[unlikely]] {
            store_->touch(block);
        }
        return reinterpret_cast<T*>(block.data);
    }

    [[gnu::always_inline]] T* address_of(size_t index) const {
        return rows_of(blocks_[index / rows_per_block]) + index % rows_per_block;
    }

    // A column's first block starts small, since most columns are short.
    [[gnu::noinline]] void make_room(size_t wanted = 1) {
        constexpr size_t fewest_rows = std::max<size_t>(1, 256 / sizeof(T));
        const size_t used = size_ % rows_per_block;
        const size_t rows = std::max({2 * size_, used + wanted, fewest_rows});
        const size_t bytes = rows >= rows_per_block ? Block::full_size : rows * sizeof(T);
        if (used == 0) {
            blocks_.reserve(std::bit_ceil(blocks_.size() + 1));
            blocks_.push_back(store_->allocate(bytes));
        } else if (used == blocks_.back().size / sizeof(T)) {
            resize_last_block(bytes);
        }
        // A spilled block is opened a page at a time, so that the store sees that it is in use.
        constexpr size_t rows_per_page = std::max<size_t>(1, 4096 / sizeof(T));
        const Block& last = blocks_.back();
        const size_t room = last.size / sizeof(T) - used;
        next_ = rows_of(last) + used;
        writable_end_ = next_ + (last.is_spilled ? std::min(room, rows_per_page) : room);
    }

    void resize_last_block(size_t bytes) {
        const Block resized = store_->allocate(bytes);
        std::copy_n(rows_of(blocks_.back()), size_ % rows_per_block, rows_of(resized));
        store_->release(std::exchange(blocks_.back(), resized));
        next_ = writable_end_ = nullptr;
    }

    Store* store_;
    std::vector<Block> blocks_;
    size_t size_ = 0;
    T* next_ = nullptr;
    T* writable_end_ = nullptr;
};

// A row of a column that is only read, or none.
template <class T>
using RowRef = typename Column<T>::const_iterator;

template <class T>
using Rows = Range<RowRef<T>>;

// Calls visit(rows) for each run of neighbours of which is_same(the first, the other) holds.
template <class T, class IsSame, class Visit>
void for_each_run(const Column<T>& rows, IsSame&& is_same, Visit&& visit) {
    for (RowRef<T> first = rows.begin(), last = first; first != rows.end(); first = last) {
        last = std::find_if_not(first + 1, rows.end(),
                                [&](const T& row) { return is_same(*first, row); });
        visit(Rows<T>{first, last});
    }
}

}  // namespace waitscope::store
