#include "report/gate.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "report/phrases.h"

namespace waitscope::report {
namespace {

constexpr std::string_view efficiency_prefix = "efficiency.";
constexpr std::string_view run_time = "run.seconds";

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

}  // namespace

Condition::Condition(const std::string& text) : text_(text) {
    const size_t sign = text.find_last_of("<>");
    name_ = trimmed(std::string_view(text).substr(0, sign));
    if (sign == std::string::npos || name_.empty()) {
        refuse("is no condition, like 'mpi_latesender > 5%' or 'efficiency.parallel < 0.8'");
    }
    is_above_ = text[sign] == '>';
    or_equal_ = text[sign + 1] == '=';
    parse_limit(trimmed(std::string_view(text).substr(sign + (or_equal_ ? 2 : 1))));
}

void Condition::refuse(std::string_view why) const {
    throw WrongCall(fmt::format("--fail-if '{}' {}", text_, why));
}

void Condition::parse_limit(std::string_view text) {
    constexpr std::pair<std::string_view, double> units[] = {
        {"", 1}, {"%", 100}, {"s", 1}, {"ms", 1e3}, {"us", 1e6}};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), limit_);
    const std::string_view unit = trimmed({end, text.end()});
    for (const auto& [symbol, parts] : units) {
        if (unit == symbol && error == std::errc() && std::isfinite(limit_)) {
            limit_ /= parts;
            is_share_ = unit == "%";
            is_duration_ = unit.ends_with('s');
            return;
        }
    }
    refuse("has no limit, like 5%, 2.5s, 10ms or 0.8");
}

void Condition::require_known(std::span<const profile::Metric> other_metrics) const {
    std::vector<std::string> names{std::string(run_time)};
    bool is_other_time = false;
    for (const profile::Metric& metric : other_metrics) {
        names.push_back(metric.name);
        is_other_time = is_other_time || (metric.name == name_ && metric.unit == "s");
    }
    for (const auto& figure : analysis::Efficiency::with_all_figures().figures()) {
        names.push_back(std::string(efficiency_prefix) + figure.first);
    }
    bool is_time = name_ == run_time;
    for (const profile::MetricSpec& spec : profile::table::metrics) {
        names.emplace_back(spec.name);
        is_time = is_time || (spec.name == name_ && spec.unit == profile::Unit::Seconds);
    }
    if (std::find(names.begin(), names.end(), name_) == names.end()) {
        refuse(fmt::format("names no metric; did you mean {}?", nearest(name_, names)));
    }
    const bool has_share = name_.starts_with(efficiency_prefix) || (is_time && name_ != run_time);
    if ((is_share_ && !has_share) || (is_duration_ && !is_time && !is_other_time)) {
        refuse("has a unit that does not fit " + name_);
    }
    if (name_.starts_with(efficiency_prefix) && !is_share_ && limit_ > 10) {
        refuse("compares a fraction with a large number; write it like 0.8 or 80%");
    }
}

double Condition::value_in(const analysis::Result& result, std::string& in_words) const {
    if (name_ == run_time) {
        in_words = duration_phrase(result.run.seconds);
        return result.run.seconds;
    }
    for (const auto& [name, value] : result.efficiency.figures()) {
        if (name_ == std::string(efficiency_prefix) + name) {
            in_words = fmt::format("{:.3f}", value);
            return value;
        }
    }
    const std::optional<profile::MetricId> id = result.profile.find_metric(name_);
    if (!id || !result.profile.metrics[*id].is_held) {
        throw Error(fmt::format("cannot test '{}': this run's result has no {}", text_, name_));
    }
    const bool includes_pauses = is_any(name_, {"time", "execution", "comp"});
    const double total =
        result.profile.total(*id) - (includes_pauses ? result.run.paused_seconds : 0);
    const double share = result.all_time() > 0 ? total / result.all_time() : 0;
    in_words = result.profile.metrics[*id].unit == "s"
                   ? fmt::format("{}, {:.3g}% of all time", duration_phrase(total), 100 * share)
                   : fmt::format("{}", total);
    return is_share_ ? share : total;
}

std::optional<std::string> Condition::test(const analysis::Result& result) const {
    std::string in_words;
    const double value = value_in(result, in_words);
    const bool holds =
        (is_above_ ? value > limit_ : value < limit_) || (or_equal_ && value == limit_);
    return holds ? std::optional(fmt::format("'{}' holds: {} is {}", text_, name_, in_words))
                 : std::nullopt;
}

}  // namespace waitscope::report
