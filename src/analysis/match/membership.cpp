#include "analysis/match/membership.h"

#include <fmt/core.h>

namespace waitscope::analysis {

Membership::Membership(const Definitions& definitions, Series series)
    : definitions_(definitions), series_(series) {
    if (series.kind == Series::Kind::Blocking && CommId{series.id} != none<CommId>) {
        comm_ = &definitions.comms[CommId{series.id}];
    }
}

bool Membership::is_searched() const {
    if (series_.kind != Series::Kind::Blocking) {
        return true;
    }
    return comm_ != nullptr && !comm_->is_self() && !comm_->is_inter() && size() > 1;
}

uint32_t Membership::size() const {
    return comm_ == nullptr ? definitions_.world_sizes[series_.id]
                            : definitions_.groups[comm_->group].size();
}

uint32_t Membership::rank_of(ProcessId process) const {
    return comm_ == nullptr ? raw(process)
                            : definitions_.groups[comm_->group].rank_of(process).value_or(outsider);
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
