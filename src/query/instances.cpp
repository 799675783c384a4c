#include "query/instances.h"

#include <fmt/core.h>

#include "base/text.h"

namespace waitscope::query {
namespace {

std::optional<double> number_in(const Value& value) {
    const bool is_number =
        std::holds_alternative<int64_t>(value) || std::holds_alternative<double>(value);
    return is_number ? std::optional(key_of(value)) : std::nullopt;
}

}  // namespace

void Instances::begin(const std::vector<std::string>& columns) {
    for (Field* field : {&location_, &path_, &seconds_, &start_, &causer_}) {
        for (size_t column = columns.size(); column-- > 0;) {
            field->column = lower_case(columns[column]) == field->name ? column : field->column;
        }
    }
}

void Instances::refuse(const Field& field, const Value& value, std::string_view why) const {
    const auto* text = std::get_if<std::string_view>(&value);
    const std::optional<double> number = number_in(value);
    const std::string shown = text != nullptr ? fmt::format("'{}'", *text)
                              : number        ? fmt::format("{}", *number)
                                              : "NULL";
    script_.fail_at(offset_,
                    fmt::format("row {} has the {} {}, which {}", count_, field.name, shown, why));
}

uint32_t Instances::id_in(std::span<const Value> row, const Field& field, size_t count) const {
    const double id = number_in(row[field.column]).value_or(-1);
    if (id < 0 || id >= static_cast<double>(count) || id != std::floor(id)) {
        refuse(field, row[field.column], "does not exist");
    }
    return static_cast<uint32_t>(id);
}

double Instances::seconds_in(std::span<const Value> row, const Field& field) const {
    constexpr double longest = 1e8;
    const std::optional<double> seconds = number_in(row[field.column]);
    if (!seconds || *seconds < 0 || *seconds > longest) {
        refuse(field, row[field.column],
               seconds && *seconds < 0 ? "is negative" : "is no time in seconds");
    }
    return *seconds;
}

void Instances::add(std::span<const Value> row) {
    ++count_;
    const profile::Profile& profile = source_.profile();
    const trace::LocationId location{id_in(row, location_, profile.locations.size())};
    const profile::CallPathId path{id_in(row, path_, profile.paths.size())};
    const double seconds = seconds_in(row, seconds_);
    sums_[{location, path}] += seconds;
    if (causer_.column == SIZE_MAX || std::holds_alternative<std::monostate>(row[causer_.column])) {
        return;
    }
    const trace::LocationId causer{id_in(row, causer_, profile.locations.size())};
    const double start = seconds_in(row, start_);
    if (source_.has_events()) {
        const auto ticks = [&](double time) { return std::llround(time / source_.seconds(1)); };
        if (ticks(seconds) > 0) {
            waits_.push_back({location, path, causer,
                              source_.analysis().tables().zero + ticks(start), ticks(seconds)});
        }
    }
}

std::vector<profile::Cell> Instances::cells() const {
    std::vector<profile::Cell> cells;
    for (const auto& [place, seconds] : sums_) {
        if (seconds > 0) {
            cells.push_back({place.second, place.first, seconds});
        }
    }
    return cells;
}

std::vector<profile::Cell> Instances::causes() const {
    return waits_.empty() ? std::vector<profile::Cell>()
                          : analysis::trace_added_waits(source_.analysis().partition(),
                                                        source_.states(), waits_);
}

}  // namespace waitscope::query
