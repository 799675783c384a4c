#include "formats/nsight/mpi_communicators.h"

#include <fmt/core.h>

namespace waitscope::formats::nsight {
namespace {

constexpr const char* communicator_table = "MPI_COMMUNICATORS";
constexpr const char* world_key = "world";

// The columns of its query.
struct Column {
    enum : uint8_t { Rank, Time, Handle, Parent, OwnRank, Size, Root, NumberAtRoot, Members };
};

}  // namespace

void Communicators::read(const Export& source) {
    handles_.clear();
    counts_.clear();
    const std::string query = fmt::format(
        "SELECT rank, timestamp, commHandle, parentHandle, localRank, size, {}, {}, {} FROM {{}} "
        "ORDER BY timestamp",
        source.column_or_null(communicator_table, "groupRoot"),
        source.column_or_null(communicator_table, "groupRootUid"),
        source.column_or_null(communicator_table, "members"));
    source.for_each(communicator_table, query, [&](const Row& row) { add(row); });
}

// Members make their communicators in the same order, which tells apart those that are otherwise
// alike.
std::string Communicators::numbered(uint32_t world_rank, const std::string& key) {
    return fmt::format("{} #{}", key, counts_[{world_rank, key}]++);
}

// A duplicate has only its parent. Others have their first member and its count of them, or their
// members.
void Communicators::add(const Row& row) {
    const auto world_rank = static_cast<uint32_t>(row.number(Column::Rank));
    MpiRecords::Communicator comm{"", static_cast<uint32_t>(row.number(Column::Size))};
    Handle added{"", {{}, static_cast<uint32_t>(row.number(Column::OwnRank))}};
    if (row.is_null(Column::OwnRank)) {
        const Handle* original =
            handle_at(world_rank, row.number(Column::Parent), row.number(Column::Time));
        if (original == nullptr) {
            return;
        }
        added = {numbered(world_rank, original->key), original->membership};
        comm.size = records_.communicators[raw(original->membership.comm)].size;
    } else if (!row.is_null(Column::Root)) {
        added.key =
            fmt::format("root {} {}", row.number(Column::Root), row.number(Column::NumberAtRoot));
    } else if (row.number(Column::Parent) != 0) {
        added.key = numbered(world_rank, fmt::format("members {}", row.text(Column::Members)));
    } else {
        added.key = world_key;
        comm.name = "MPI_COMM_WORLD";
    }
    const auto [entry, is_new] =
        by_key_.try_emplace(added.key, id_at<trace::CommRef>(records_.communicators.size()));
    if (is_new) {
        records_.communicators.push_back(comm);
    }
    added.membership.comm = entry->second;
    records_.communicators[raw(entry->second)].world_ranks[added.membership.own_rank] = world_rank;
    handles_[{world_rank, row.number(Column::Handle), row.number(Column::Time)}] = added;
}

const Communicators::Handle* Communicators::handle_at(uint32_t world_rank, int64_t handle,
                                                      int64_t time) const {
    auto found = handles_.upper_bound({world_rank, handle, time});
    if (found == handles_.begin()) {
        return nullptr;
    }
    --found;
    const bool is_it =
        std::get<0>(found->first) == world_rank && std::get<1>(found->first) == handle;
    return is_it ? &found->second : nullptr;
}

// MPI_Mrecv has no handle. It is taken to be on the world, as mpi4py's mostly is.
std::optional<Communicators::Membership> Communicators::find(uint32_t world_rank, int64_t handle,
                                                             int64_t time) const {
    if (const auto world = by_key_.find(world_key); handle == 0 && world != by_key_.end()) {
        return Membership{world->second, world_rank};
    }
    const Handle* found = handle_at(world_rank, handle, time);
    return found != nullptr ? std::optional(found->membership) : std::nullopt;
}

}  // namespace waitscope::formats::nsight
