#include "archive/ranks.h"

#include <algorithm>
#include <map>

namespace waitscope::archive {

std::vector<RankThread> Ranks::all_threads() const {
    std::vector<RankThread> threads;
    for (uint32_t rank = 0; rank < ranks.size(); ++rank) {
        const Journal* journal = ranks[rank].journal;
        for (uint32_t thread = 0; thread < (journal == nullptr ? 1 : journal->threads); ++thread) {
            threads.push_back({journal, rank, thread});
        }
    }
    return threads;
}

// Where two launches look alike, the second process of a rank belongs to the second of them.
Ranks assign_ranks(const std::vector<Journal>& journals) {
    Ranks result;
    std::map<std::pair<std::string, uint32_t>, std::vector<World>> lookalikes;
    for (const Journal& journal : journals) {
        if (!journal.rank) {
            continue;
        }
        const WorldRank& place = *journal.rank;
        std::vector<World>& candidates = lookalikes[{place.world, place.size}];
        auto world = std::partition_point(candidates.begin(), candidates.end(), [&](World taken) {
            return result.ranks[taken.first_rank + place.rank].journal != nullptr;
        });
        if (world == candidates.end()) {
            world =
                candidates.insert(world, {static_cast<uint32_t>(result.ranks.size()), place.size});
            result.ranks.resize(result.ranks.size() + place.size,
                                {nullptr, static_cast<uint32_t>(result.worlds.size())});
            result.worlds.push_back(*world);
        }
        result.ranks[world->first_rank + place.rank].journal = &journal;
    }
    for (const Journal& journal : journals) {
        if (!journal.rank) {
            result.ranks.push_back({&journal, no_world});
        }
    }
    return result;
}

}  // namespace waitscope::archive
