#pragma once

#include "formats/otf1/catalog.h"
#include "store/column.h"

namespace waitscope::formats::otf1 {

// Which threads ran each outermost parallel region of OpenMP. OTF does not say so, and an archive
// must at the region's start. So traces with such regions are read twice.
class Teams {
public:
    Teams(const Definitions& definitions, otf2::ArchiveWriter& writer, const Path& scratch);

    bool has_regions(Token thread) const { return visits_.contains(thread); }
    // Of the thread's outermost parallel region with this number. None if the first thread did not
    // fork it.
    trace::CommRef team(Token thread, size_t region) const;

private:
    // A thread's time in a parallel region. On the first thread it is from the fork to the join.
    struct Visit {
        uint64_t start;
        uint64_t end;
        trace::CommRef team = none<trace::CommRef>;
    };

    void read_visits(const Definitions& definitions);
    void form_teams(const Rank& rank, uint64_t first_member, otf2::ArchiveWriter& writer);
    Visit* visit_during(const Visit& fork, Token thread, size_t& next);

    store::Store store_;
    std::map<Token, store::Column<Visit>> visits_;
};

// Whether it marks the outermost level of parallel regions on this thread.
inline bool marks_region(Purpose purpose, const Process& thread) {
    return purpose == (thread.thread == 0 ? Purpose::Forks : Purpose::Parallel);
}

}  // namespace waitscope::formats::otf1
