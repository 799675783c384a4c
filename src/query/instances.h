#pragma once

#include <map>

#include "analysis/causes/added_waits.h"
#include "query/database.h"

namespace waitscope::query {

// Checks a pattern's rows and sums them up. A bad one is a WrongCall at `offset` in the script.
class Instances final : public RowSink {
public:
    Instances(const Source& source, const Script& script, size_t offset)
        : source_(source), script_(script), offset_(offset), waits_(source.store()) {}

    void begin(const std::vector<std::string>& columns) override;
    void add(std::span<const Value> row) override;

    uint64_t count() const { return count_; }
    std::vector<profile::Cell> cells() const;
    // Of those that are waits.
    std::vector<profile::Cell> causes() const;

private:
    struct Field {
        const char* name;
        size_t column = SIZE_MAX;
    };

    [[noreturn]] void refuse(const Field& field, const Value& value, std::string_view why) const;
    uint32_t id_in(std::span<const Value> row, const Field& field, size_t count) const;
    double seconds_in(std::span<const Value> row, const Field& field) const;

    const Source& source_;
    const Script& script_;
    size_t offset_;
    Field location_{"location"};
    Field path_{"callpath"};
    Field seconds_{"seconds"};
    Field start_{"start"};
    Field causer_{"causer"};
    uint64_t count_ = 0;
    std::map<std::pair<trace::LocationId, profile::CallPathId>, double> sums_;
    store::Column<analysis::AddedWait> waits_;
};

}  // namespace waitscope::query
