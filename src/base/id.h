#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

namespace waitscope {

// Typed ids are scoped enums without enumerators: free to copy and compare, and impossible to mix.
template <class T>
concept TypedId = std::is_enum_v<T>;

template <TypedId Id>
constexpr std::underlying_type_t<Id> raw(Id id) {
    return static_cast<std::underlying_type_t<Id>>(id);
}

template <TypedId Id>
constexpr Id id_at(size_t position) {
    return static_cast<Id>(position);
}

template <TypedId Id>
inline constexpr Id none = static_cast<Id>(~std::underlying_type_t<Id>{0});

// The ids from `first` up to, but not including, `last`.
template <TypedId Id>
struct IdRange {
    struct Iterator {
        using iterator_category = std::input_iterator_tag;
        using value_type = Id;
        using difference_type = ptrdiff_t;
        using pointer = const Id*;
        using reference = Id;

        Id id;
        Id operator*() const { return id; }
        Iterator& operator++() { return *this = {id_at<Id>(raw(id) + 1)}; }
        bool operator==(const Iterator&) const = default;
    };

    Id first{};
    Id last{};

    Iterator begin() const { return {first}; }
    Iterator end() const { return {last}; }
    size_t size() const { return raw(last) - raw(first); }
    bool contains(Id id) const { return first <= id && id < last; }
    size_t offset(Id id) const { return raw(id) - raw(first); }
    Id operator[](size_t position) const { return id_at<Id>(raw(first) + position); }
};

// A vector that is indexed by one kind of id.
template <TypedId Id, class T>
class IdVector : public std::vector<T> {
    using Base = std::vector<T>;

public:
    using Base::Base;

    T& operator[](Id id) { return Base::operator[](raw(id)); }
    const T& operator[](Id id) const { return Base::operator[](raw(id)); }
    Id next_id() const { return id_at<Id>(Base::size()); }
    IdRange<Id> ids() const { return {Id{}, next_id()}; }

    Id add(T value) {
        const Id id = next_id();
        Base::push_back(std::move(value));
        return id;
    }
};

}  // namespace waitscope
