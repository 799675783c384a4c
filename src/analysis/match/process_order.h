#pragma once

#include "analysis/by_location.h"

namespace waitscope::analysis {

// Calls visit(location, index) for the rows of all of a process's locations, in order of
// key_of(row). Where only one location has rows, they are taken as they are.
template <class Row, class KeyOf, class Visit>
void for_each_in_process(const Partition& partition, const Table<Row>& table, ProcessId process,
                         KeyOf&& key_of, Visit&& visit) {
    struct Entry {
        Ticks key;
        LocationId location;
        uint32_t index;
    };
    const IdRange<LocationId> locations = partition.locations_of(process);
    const bool is_mixed = std::count_if(locations.begin(), locations.end(),
                                        [&](LocationId each) { return !table[each].empty(); }) > 1;
    Column<Entry> entries(partition.store());
    for (const LocationId location : locations) {
        const Column<Row>& rows = table[location];
        for (uint32_t index = 0; index < rows.size(); ++index) {
            if (is_mixed) {
                entries.push_back({key_of(rows[index]), location, index});
            } else {
                visit(location, index);
            }
        }
    }
    store::sort(entries, [](const Entry& a, const Entry& b) { return a.key < b.key; });
    for (const Entry& entry : entries) {
        visit(entry.location, entry.index);
    }
}

}  // namespace waitscope::analysis
