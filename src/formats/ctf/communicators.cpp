#include "formats/ctf/communicators.h"

#include <algorithm>

namespace waitscope::formats::ctf {
namespace {

using trace::CommId;
using trace::ProcessId;

constexpr uint32_t made_up_tags = 1U << 30;

}  // namespace

Communicators::Communicators(const Scene& scene, const Arrows& arrows)
    : arrows_(arrows), definitions_(scene.definitions()) {
    has_self_ = std::any_of(definitions_.comms.begin(), definitions_.comms.end(),
                            [](const trace::Comm& comm) { return comm.is_self(); });
    choose_tags();
}

uint32_t Communicators::count() const {
    return static_cast<uint32_t>(definitions_.comms.size() +
                                 (has_self_ ? definitions_.processes.size() : 0));
}

std::vector<LocationId> Communicators::members(uint32_t number) const {
    if (number >= definitions_.comms.size()) {
        return {definitions_.processes[id_at<ProcessId>(number - definitions_.comms.size())]
                    .locations.first};
    }
    std::vector<LocationId> locations;
    const trace::Comm& comm = definitions_.comms[CommId{number}];
    for (const trace::GroupId group : {comm.group, comm.second_group}) {
        for (uint32_t rank = 0;
             group != none<trace::GroupId> && rank < definitions_.groups[group].size(); ++rank) {
            locations.push_back(definitions_.groups[group].location(rank));
        }
    }
    return locations;
}

std::string Communicators::name(uint32_t number) const {
    return number < definitions_.comms.size() ? definitions_.comms[CommId{number}].name
                                              : "MPI_COMM_SELF";
}

uint32_t Communicators::number_of(CommId comm, ProcessId user) const {
    return definitions_.comms[comm].is_self()
               ? static_cast<uint32_t>(definitions_.comms.size()) + raw(user)
               : raw(comm);
}

std::optional<uint32_t> Communicators::rank_of(CommId id, ProcessId process) const {
    const trace::Comm& comm = definitions_.comms[id];
    if (process == none<ProcessId> || comm.is_self()) {
        return process == none<ProcessId> ? std::nullopt : std::optional(0U);
    }
    const trace::Group& first = definitions_.groups[comm.group];
    const std::optional<uint32_t> rank = first.rank_of(process);
    if (rank || !comm.is_inter()) {
        return rank;
    }
    const std::optional<uint32_t> remote = definitions_.groups[comm.second_group].rank_of(process);
    return remote ? std::optional(first.size() + *remote) : std::nullopt;
}

bool Communicators::has_rank(CommId id, LocationId location) const {
    const trace::Comm& comm = definitions_.comms[id];
    const std::optional<uint32_t> rank = rank_of(id, definitions_.locations[location].process);
    if (!rank || comm.is_self()) {
        return rank && definitions_.locations[location].thread == 0;
    }
    const trace::Group& first = definitions_.groups[comm.group];
    return location ==
           (*rank < first.size()
                ? first.location(*rank)
                : definitions_.groups[comm.second_group].location(*rank - first.size()));
}

// The margin covers the nanoseconds by which calls without a length are drawn out.
void Communicators::choose_tags() {
    constexpr Nanoseconds margin = 100;
    has_own_tag_.resize(arrows_.size(), true);
    for (const LocationId location : definitions_.locations.ids()) {
        const ProcessId from = definitions_.locations[location].process;
        for (const ArrowId id : arrows_.sent(location)) {
            if (id == none<ArrowId>) {
                continue;
            }
            const Arrow& arrow = arrows_[id];
            if (arrows_.is_shown(arrow) && has_rank(arrow.comm, location)) {
                const ProcessId to = definitions_.locations[arrow.receiver].process;
                Nanoseconds& until =
                    *busy_until_.insert({number_of(arrow.comm, from), from, to, arrow.tag}, -1);
                has_own_tag_[raw(id)] = arrow.sent > until;
                until = arrow.sent > until ? arrow.received + margin : until;
            }
        }
    }
}

uint32_t Communicators::tag_of(ArrowId arrow) const {
    return has_own_tag_[raw(arrow)] ? arrows_[arrow].tag
                                    : made_up_tags + raw(arrow) % (made_up_tags - 1);
}

uint32_t Communicators::tag_of_unmatched(LocationId location, CommId comm, ProcessId to,
                                         uint32_t tag, Nanoseconds time) const {
    const ProcessId from = definitions_.locations[location].process;
    const Nanoseconds* until = busy_until_.find({number_of(comm, from), from, to, tag});
    return until != nullptr && time <= *until ? 2 * made_up_tags - 1 : tag;
}

}  // namespace waitscope::formats::ctf
