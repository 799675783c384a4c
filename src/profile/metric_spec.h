#pragma once

#include <cstdint>
#include <string_view>

namespace waitscope::profile {

enum class MetricId : uint16_t {};

enum class Unit : uint8_t { Seconds, Count, Bytes };

// How a metric's value gets into its parent's, which always includes it.
enum class Relation : uint8_t {
    Summand,  // The parent is what is charged to it, plus its summands.
    Part,     // A closer look at what the parent already holds.
    Wait,     // A part that is a wait state of Scalasca's.
    NewWait,  // A part that is a wait state of our own, found only with `--patterns all`.
};

// What to try against a wait state, to follow the word "try".
struct AdviceSpec {
    constexpr AdviceSpec(const char* text = "") : other(text) {}
    constexpr AdviceSpec(const char* balancing_text, const char* other_text)
        : balancing(balancing_text), other(other_text) {}

    std::string_view
        balancing;  // A finding that knows which work is uneven says that in its place.
    std::string_view other;
};

struct MetricSpec {
    std::string_view name;
    std::string_view parent;
    Relation relation;
    Unit unit;
    std::string_view title;
    std::string_view explanation;
    AdviceSpec advice{};
    std::string_view sketch{};  // A timeline of the pattern, for the manual.

    constexpr bool is_wait() const {
        return relation == Relation::Wait || relation == Relation::NewWait;
    }
};

}  // namespace waitscope::profile
