#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "archive/ranks.h"
#include "codec/translation.h"
#include "otf2/archive_writer.h"

namespace waitscope::archive {

// Works out which of the ranks' communicators are one and the same: those of one world with the
// same members, parent and tag, and with as many such made before them.
class Communicators {
public:
    // Defines the MPI ranks, MPI_COMM_SELF and each world. A rank's location has its number.
    Communicators(otf2::ArchiveWriter& writer, const Ranks& ranks);

    // Defines the rank's communicators, groups and windows that are new, and maps its refs to the
    // archive's.
    void add_those_of(const Rank& rank, codec::Translation& translation);

private:
    struct Shape {
        trace::GroupRef group;
        trace::GroupRef second_group;
    };

    using Lineage = std::tuple<trace::GroupRef, trace::GroupRef, trace::CommRef, uint32_t,
                               record::layout::CommOrigin>;

    trace::GroupRef group_of(const Rank& rank, const std::string& runs);
    trace::GroupRef members_of(const Rank& rank, const std::string& runs);
    Shape shape_of(const Rank& rank, const JournalComm& comm, trace::CommRef parent);
    trace::CommRef define(const std::string& name, Shape shape, trace::CommRef parent,
                          bool has_life_events);
    void add_topology(const Rank& rank, uint32_t local_comm, trace::CommRef comm);
    codec::MappingTable add_comms(const Rank& rank);

    otf2::ArchiveWriter& writer_;
    const Ranks& ranks_;
    trace::CommRef self_{};
    std::vector<trace::CommRef> worlds_;
    IdVector<trace::CommRef, Shape> shapes_;
    std::map<std::pair<uint32_t, std::string>, trace::GroupRef> groups_;
    std::map<Lineage, std::vector<trace::CommRef>> comms_;
    std::set<trace::CommRef> gridded_;
    std::map<std::pair<trace::CommRef, size_t>, trace::WindowRef> windows_;
};

}  // namespace waitscope::archive
