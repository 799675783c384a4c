#pragma once

#include <compare>
#include <cstddef>
#include <iterator>
#include <type_traits>

namespace waitscope::store {

// Names a row by its column and its index. It is a column's iterator, and serves like a pointer:
// unlike a real one, it tells the store whenever the row is used. It may be null.
template <class Column, class Row>
class Cursor {
public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = std::remove_const_t<Row>;
    using difference_type = ptrdiff_t;
    using pointer = Row*;
    using reference = Row&;

    Cursor() = default;
    Cursor(Column& column, size_t index) : column_(&column), index_(index) {}

    explicit operator bool() const { return column_ != nullptr; }
    size_t index() const { return index_; }

    [[gnu::always_inline]] Row& operator*() const { return column_->row(index_); }
    [[gnu::always_inline]] Row* operator->() const { return &column_->row(index_); }
    Row& operator[](ptrdiff_t offset) const { return column_->row(index_ + offset); }

    Cursor& operator+=(ptrdiff_t offset) {
        index_ += offset;
        return *this;
    }
    Cursor& operator-=(ptrdiff_t offset) { return *this += -offset; }
    Cursor& operator++() { return *this += 1; }
    Cursor& operator--() { return *this -= 1; }
    Cursor operator++(int) { return ++*this - 1; }
    Cursor operator--(int) { return --*this + 1; }

    friend Cursor operator+(Cursor cursor, ptrdiff_t offset) { return cursor += offset; }
    friend Cursor operator+(ptrdiff_t offset, Cursor cursor) { return cursor += offset; }
    friend Cursor operator-(Cursor cursor, ptrdiff_t offset) { return cursor -= offset; }
    friend ptrdiff_t operator-(Cursor a, Cursor b) {
        return static_cast<ptrdiff_t>(a.index_ - b.index_);
    }

    bool operator==(const Cursor&) const = default;
    // Only cursors of one column have an order.
    friend auto operator<=>(Cursor a, Cursor b) { return a.index_ <=> b.index_; }

private:
    Column* column_ = nullptr;
    size_t index_ = 0;
};

// Consecutive rows of a column.
template <class Iterator>
struct Range {
    Iterator first;
    Iterator last;

    Iterator begin() const { return first; }
    Iterator end() const { return last; }
    size_t size() const { return static_cast<size_t>(last - first); }
    bool empty() const { return first == last; }
    auto& front() const { return *first; }
    auto& back() const { return last[-1]; }
    auto& operator[](size_t index) const { return first[static_cast<ptrdiff_t>(index)]; }
};

}  // namespace waitscope::store
