#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/result.h"

namespace waitscope::report {

// One --fail-if, like "mpi_latesender > 5%".
class Condition {
public:
    // Throws a WrongCall.
    explicit Condition(const std::string& text);

    // Throws a WrongCall that suggests the nearest name, unless the condition is about a built-in
    // figure or one of these.
    void require_known(std::span<const profile::Metric> other_metrics) const;

    // In words if it holds. Throws an Error if the result cannot tell.
    std::optional<std::string> test(const analysis::Result& result) const;

private:
    void parse_limit(std::string_view text);
    double value_in(const analysis::Result& result, std::string& in_words) const;
    [[noreturn]] void refuse(std::string_view why) const;

    std::string text_;
    std::string name_;
    bool is_above_ = true;
    bool or_equal_ = false;
    double limit_ = 0;
    bool is_share_ = false;
    bool is_duration_ = false;
};

}  // namespace waitscope::report
