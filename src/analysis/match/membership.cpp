#include "analysis/match/membership.h"

#include <fmt/core.h>

namespace waitscope::analysis {

Membership::Membership(const Definitions& definitions, Series series)
    : definitions_(definitions), series_(series) {
    if (series.kind == Series::Kind::Window) {
        comm_id_ = definitions.windows[trace::WindowId{series.id}];
    } else if (!is_world()) {
        comm_id_ = CommId{series.id};
    }
    comm_ = comm_id_ == none<CommId> ? nullptr : &definitions.comms[comm_id_];
}

bool Membership::is_searched() const {
    return is_world() || (comm_ != nullptr && !comm_->is_self() && size() > 1);
}

uint32_t Membership::first_group_size() const {
    return is_world() ? definitions_.world_sizes[series_.id]
                      : definitions_.groups[comm_->group].size();
}

uint32_t Membership::size() const {
    const bool is_inter = comm_ != nullptr && comm_->is_inter();
    return first_group_size() + (is_inter ? definitions_.groups[comm_->second_group].size() : 0);
}

uint32_t Membership::rank_of(ProcessId process) const {
    if (is_world()) {
        return raw(process);
    }
    std::optional<uint32_t> rank = definitions_.groups[comm_->group].rank_of(process);
    if (!rank && comm_->is_inter()) {
        rank = definitions_.groups[comm_->second_group].rank_of(process);
        return rank ? first_group_size() + *rank : outsider;
    }
    return rank.value_or(outsider);
}

std::span<const trace::GridDimension> Membership::grid() const {
    return comm_ == nullptr || comm_->is_inter() ? std::span<const trace::GridDimension>()
                                                 : comm_->grid;
}

std::span<const std::vector<uint32_t>> Membership::neighbours() const {
    return comm_ == nullptr || comm_->is_inter() ? std::span<const std::vector<uint32_t>>()
                                                 : comm_->neighbours;
}

Partners Membership::as_partners() const {
    return is_world() ? Partners(Partners::Kind::World, series_.id)
                      : Partners(Partners::Kind::Comm, raw(comm_id_));
}

uint32_t Membership::root_of(uint32_t recorded) const {
    if (comm_ == nullptr || comm_->rank_space == comm_->group) {
        return recorded;
    }
    return rank_of(definitions_.groups[comm_->rank_space].process(recorded));
}

std::string Membership::describe(uint32_t sequence) const {
    if (comm_ == nullptr) {
        return series_.kind == Series::Kind::Init ? "MPI_Init" : "MPI_Finalize";
    }
    return fmt::format(
        "operation {} on {}", sequence + 1,
        comm_->name.empty() ? fmt::format("a communicator of {}", size()) : comm_->name);
}

}  // namespace waitscope::analysis
