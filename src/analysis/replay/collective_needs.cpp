// A member of a collective operation needs those whose data it gets. How the library passes the
// data on is not known, and counts as the call's own time.

#include "analysis/match/operations.h"
#include "analysis/replay/needs.h"

namespace waitscope::analysis {
namespace {

using trace::CollectiveOp;
using Source = GraphWriter::Source;

class CollectiveNeeds {
public:
    explicit CollectiveNeeds(GraphWriter& writer) : writer_(writer) {}

    void add(const Operation& operation) {
        members_ = operation.members;
        is_binding_ = operation.series.kind == Series::Kind::Blocking ||
                      operation.series.kind == Series::Kind::NonBlocking;
        if (!is_binding_ || operation.op >= CollectiveOp::CreateHandle) {
            is_binding_ = false;
            connect(everyone, everyone);
        } else if (operation.call == CallKind::Neighbours) {
            add_neighbours(operation);
        } else if (operation.first_group_size < members_.size()) {
            add_across_groups(operation);
        } else {
            add_within_group(operation);
        }
    }

private:
    static bool everyone(uint32_t /*rank*/) { return true; }

    Source arrival_of(uint32_t rank) const {
        const Participant& member = members_[rank];
        return {NodeRef::call_of({member.location, member.start}), member.begin};
    }

    // A member that left before another came did not need it, unless the clocks are to blame. They
    // are taken to be if it was by little, and if MPI promises that the call waits.
    void add_need(uint32_t rank, const Source& source) {
        const Participant& member = members_[rank];
        const Ticks tolerance = is_binding_ ? (member.end - member.begin) / 4 : 0;
        if (member.end + tolerance >= source.time) {
            writer_.add_need({member.location, member.completion}, source);
        }
    }

    template <class Gives, class Takes>
    void connect(Gives&& gives, Takes&& takes) {
        sources_.clear();
        for (uint32_t rank = 0; rank < members_.size(); ++rank) {
            if (gives(rank)) {
                sources_.push_back(arrival_of(rank));
            }
        }
        if (sources_.empty() || members_.size() == 1) {
            return;
        }
        const Source all = writer_.join(sources_);
        for (uint32_t rank = 0; rank < members_.size(); ++rank) {
            if (takes(rank)) {
                add_need(rank, all);
            }
        }
    }

    void add_within_group(const Operation& operation) {
        const auto sends = [&](uint32_t rank) { return members_[rank].sent; };
        const auto receives = [&](uint32_t rank) { return members_[rank].received; };
        const auto is_root = [&](uint32_t rank) { return rank == operation.root; };
        switch (operation.op) {
        case CollectiveOp::Barrier:
            return connect(everyone, everyone);
        case CollectiveOp::Bcast:
        case CollectiveOp::Scatter:
        case CollectiveOp::Scatterv:
            return connect(is_root,
                           [&](uint32_t rank) { return receives(rank) && !is_root(rank); });
        case CollectiveOp::Reduce:
        case CollectiveOp::Gather:
        case CollectiveOp::Gatherv:
            return connect(sends, is_root);
        case CollectiveOp::Scan:
        case CollectiveOp::Exscan:
            return add_prefixes();
        default:
            if (std::ranges::any_of(members_, &Participant::sent)) {
                connect(everyone, everyone);
            }
        }
    }

    void add_prefixes() {
        Source lower_ranks = arrival_of(0);
        for (uint32_t rank = 1; rank < members_.size(); ++rank) {
            add_need(rank, lower_ranks);
            lower_ranks = writer_.join(std::array{lower_ranks, arrival_of(rank)});
        }
    }

    void add_across_groups(const Operation& operation) {
        const bool is_barrier = operation.op == CollectiveOp::Barrier;
        for (const bool from_first : {true, false}) {
            const auto is_giving = [&](uint32_t rank) {
                return (rank < operation.first_group_size) == from_first;
            };
            connect(
                [&](uint32_t rank) {
                    return is_giving(rank) && (is_barrier || members_[rank].sent);
                },
                [&](uint32_t rank) {
                    return !is_giving(rank) && (is_barrier || members_[rank].received);
                });
        }
    }

    void add_neighbours(const Operation& operation) {
        for (uint32_t rank = 0; rank < members_.size(); ++rank) {
            for (const uint32_t neighbour : neighbours_of(operation, rank)) {
                add_need(rank, arrival_of(neighbour));
            }
        }
    }

    GraphWriter& writer_;
    std::span<const Participant> members_;
    bool is_binding_ = false;
    std::vector<Source> sources_;
};

}  // namespace

void add_collective_needs(const Partition& partition, const Scan& scan, GraphParts& parts) {
    const Table<Arrival> arrivals = gather_at_hosts(partition, scan.calls, scan.collectives);
    partition.for_each_location([&](LocationId host) {
        GraphWriter writer(parts, host);
        CollectiveNeeds needs(writer);
        trace::Problems already_noted;
        for_each_operation(partition.definitions(), arrivals[host], already_noted,
                           [&](const Operation& operation) { needs.add(operation); });
        writer.flush();
    });
}

}  // namespace waitscope::analysis
