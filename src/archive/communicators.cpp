#include "archive/communicators.h"

#include <fmt/format.h>

#include <numeric>
#include <sstream>

#include "base/error.h"

namespace waitscope::archive {
namespace {

namespace layout = record::layout;
using otf2::GroupType;
using trace::CommRef;
using trace::GroupRef;
using trace::Paradigm;

[[noreturn]] void fail(const Rank& rank) {
    throw Error(fmt::format("{} is corrupt: it has an impossible communicator",
                            rank.journal->path.string()));
}

std::vector<uint64_t> expand(const Rank& rank, const World& world, const std::string& runs) {
    std::vector<uint64_t> members;
    std::istringstream in(runs);
    for (std::string run; std::getline(in, run, ',');) {
        uint32_t first = 0;
        uint32_t stride = 0;
        uint32_t count = 0;
        char colon = 0;
        const bool parsed = static_cast<bool>(std::istringstream(run) >> first >> colon >> stride >>
                                              colon >> count);
        if (!parsed || count == 0 || members.size() + count > world.size ||
            first + uint64_t{stride} * (count - 1) >= world.size) {
            fail(rank);
        }
        for (uint64_t index = 0; index < count; ++index) {
            members.push_back(world.first_rank + first + stride * index);
        }
    }
    return members;
}

}  // namespace

Communicators::Communicators(otf2::ArchiveWriter& writer, const Ranks& ranks)
    : writer_(writer), ranks_(ranks) {
    if (ranks.worlds.empty()) {
        return;
    }
    writer.add_paradigm(Paradigm::Mpi);
    std::vector<uint64_t> locations(ranks.mpi_count());
    std::iota(locations.begin(), locations.end(), 0);
    writer.add_group(GroupType::CommLocations, Paradigm::Mpi, locations);
    for (uint32_t world = 0; world < ranks.worlds.size(); ++world) {
        const GroupRef group =
            group_of({nullptr, world}, fmt::format("0:1:{}", ranks.worlds[world].size));
        worlds_.push_back(define("MPI_COMM_WORLD", {group, none<GroupRef>}, none<CommRef>, false));
    }
    const GroupRef self = writer.add_group(GroupType::CommSelf, Paradigm::Mpi, {});
    self_ = define("MPI_COMM_SELF", {self, none<GroupRef>}, none<CommRef>, false);
}

GroupRef Communicators::group_of(const Rank& rank, const std::string& runs) {
    return runs.empty() ? none<GroupRef> : members_of(rank, runs);
}

GroupRef Communicators::members_of(const Rank& rank, const std::string& runs) {
    const auto [entry, is_new] = groups_.try_emplace({rank.world, runs});
    if (is_new) {
        entry->second = writer_.add_group(GroupType::CommGroup, Paradigm::Mpi,
                                          expand(rank, ranks_.worlds[rank.world], runs));
    }
    return entry->second;
}

CommRef Communicators::define(const std::string& name, Shape shape, CommRef parent,
                              bool has_life_events) {
    // OTF2 wants the parent of an inter-communicator to hold both groups, and that of any other
    // not to be an inter-communicator's.
    const bool parent_fits = parent != none<CommRef> && shape.second_group == none<GroupRef> &&
                             shapes_[parent].second_group == none<GroupRef>;
    shapes_.push_back(shape);
    return writer_.add_comm(name, shape.group, shape.second_group,
                            parent_fits ? parent : none<CommRef>, has_life_events);
}

Communicators::Shape Communicators::shape_of(const Rank& rank, const JournalComm& comm,
                                             CommRef parent) {
    if (comm.members.empty() || (comm.members == "=" && parent == none<CommRef>)) {
        fail(rank);
    }
    if (comm.members == "=") {
        return shapes_[parent];
    }
    // Each side of an inter-communicator names itself first, and `none` is the largest ref.
    const GroupRef own = group_of(rank, comm.members);
    const GroupRef remote = group_of(rank, comm.remote_members);
    return {std::min(own, remote), std::max(own, remote)};
}

// OTF2 has no definition for a graph, so each rank's neighbours are a property of its location.
void Communicators::add_topology(const Rank& rank, uint32_t local_comm, CommRef comm) {
    const Journal& journal = *rank.journal;
    if (const auto grid = journal.grids.find(local_comm);
        grid != journal.grids.end() && gridded_.insert(comm).second) {
        writer_.add_grid(comm, grid->second);
    }
    if (const auto neighbours = journal.neighbours.find(local_comm);
        neighbours != journal.neighbours.end()) {
        writer_.add_property(
            location_of(ranks_.worlds[rank.world].first_rank + journal.rank->rank, 0),
            trace::property::neighbours,
            fmt::format("{} {}", raw(comm), fmt::join(neighbours->second, " ")));
    }
}

codec::MappingTable Communicators::add_comms(const Rank& rank) {
    std::map<uint32_t, CommRef> refs{{layout::world_comm, worlds_[rank.world]},
                                     {layout::self_comm, self_}};
    std::map<Lineage, size_t> made_before;
    std::map<uint32_t, uint32_t> topology_of;  // A duplicate has that of its original.
    for (const JournalComm& comm : rank.journal->comms) {
        const auto known_parent = refs.find(comm.parent);
        const CommRef parent = known_parent == refs.end() ? none<CommRef> : known_parent->second;
        const Shape shape = shape_of(rank, comm, parent);
        const Lineage lineage{shape.group, shape.second_group, parent, comm.tag, comm.origin};
        std::vector<CommRef>& siblings = comms_[lineage];
        const size_t position = made_before[lineage]++;
        if (position == siblings.size()) {
            siblings.push_back(define(fmt::format("Comm {}", shapes_.size()), shape, parent,
                                      comm.origin == layout::CommOrigin::Created));
        }
        refs[comm.ref] = siblings[position];
        const bool is_duplicate = comm.members == "=" && comm.origin != layout::CommOrigin::Private;
        topology_of[comm.ref] = is_duplicate ? topology_of[comm.parent] : comm.ref;
        add_topology(rank, topology_of[comm.ref], siblings[position]);
    }
    codec::MappingTable table;
    for (const auto& [local, global] : refs) {
        table.sparse.emplace_back(local, raw(global));
    }
    return table;
}

// The k-th window of a communicator is the same on all its ranks.
void Communicators::add_those_of(const Rank& rank, codec::Translation& translation) {
    if (rank.world == no_world) {
        return;
    }
    const codec::MappingTable& comms = translation.table(codec::Mapping::Comm) = add_comms(rank);
    for (const auto& [local, runs] : rank.journal->groups) {
        translation.table(codec::Mapping::Group)
            .sparse.emplace_back(local, raw(members_of(rank, runs)));
    }
    std::map<CommRef, size_t> made_before;
    for (const auto& [local, local_comm] : rank.journal->windows) {
        const auto comm = static_cast<CommRef>(comms(local_comm));
        const size_t sharer = comm == self_ ? windows_.size() : made_before[comm]++;
        const auto [entry, is_new] = windows_.try_emplace({comm, sharer});
        if (is_new) {
            entry->second = writer_.add_window(comm);
        }
        translation.table(codec::Mapping::Window).sparse.emplace_back(local, raw(entry->second));
    }
}

}  // namespace waitscope::archive
