#include "archive/teams.h"

#include <algorithm>
#include <numeric>

namespace waitscope::archive {
namespace {

using trace::Paradigm;

uint32_t threads_of(const Rank& rank) {
    return rank.journal == nullptr ? 0 : rank.journal->threads;
}

using Teams = std::map<uint32_t, std::vector<uint32_t>>;

Teams teams_of(const Rank& rank, Paradigm paradigm) {
    if (rank.journal == nullptr || (paradigm == Paradigm::Pthread && rank.journal->threads == 1)) {
        return {};
    }
    if (paradigm == Paradigm::OpenMp) {
        return rank.journal->teams;
    }
    std::vector<uint32_t> all(rank.journal->threads);
    std::iota(all.begin(), all.end(), 0);
    return {{record::layout::threads_comm, all}};
}

// A team's members are indices into the paradigm's list of locations.
void add_teams_of(Paradigm paradigm, otf2::ArchiveWriter& writer, const Ranks& ranks,
                  std::vector<codec::Translation>& translations) {
    if (std::all_of(ranks.ranks.begin(), ranks.ranks.end(),
                    [&](const Rank& rank) { return teams_of(rank, paradigm).empty(); })) {
        return;
    }
    std::vector<uint64_t> locations;
    for (uint32_t rank = 0; rank < ranks.ranks.size(); ++rank) {
        for (uint32_t thread = 0; thread < threads_of(ranks.ranks[rank]); ++thread) {
            locations.push_back(raw(location_of(rank, thread)));
        }
    }
    writer.add_paradigm(paradigm);
    writer.add_group(otf2::GroupType::CommLocations, paradigm, locations);
    uint64_t first = 0;
    for (uint32_t rank = 0; rank < ranks.ranks.size(); first += threads_of(ranks.ranks[rank++])) {
        auto& table = translations[rank].table(codec::Mapping::Comm).sparse;
        for (const auto& [local, threads] : teams_of(ranks.ranks[rank], paradigm)) {
            std::vector<uint64_t> members;
            for (const uint32_t thread : threads) {
                members.push_back(first + thread);
            }
            const trace::GroupRef group =
                writer.add_group(otf2::GroupType::CommGroup, paradigm, members);
            table.emplace_back(
                local, raw(writer.add_comm(paradigm == Paradigm::OpenMp ? "Thread team" : "Threads",
                                           group, none<trace::GroupRef>, none<trace::CommRef>)));
        }
        std::sort(table.begin(), table.end());
    }
}

}  // namespace

void add_teams(otf2::ArchiveWriter& writer, const Ranks& ranks,
               std::vector<codec::Translation>& translations) {
    add_teams_of(Paradigm::OpenMp, writer, ranks, translations);
    add_teams_of(Paradigm::Pthread, writer, ranks, translations);
}

}  // namespace waitscope::archive
