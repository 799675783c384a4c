#include "archive/children.h"

#include <map>
#include <set>

namespace waitscope::archive {

UnrecordedChildren find_unrecorded_children(const Ranks& ranks) {
    using HostAndProcess = std::pair<std::string, uint64_t>;
    std::map<HostAndProcess, std::set<uint64_t>> children_seen;
    for (const Rank& rank : ranks.ranks) {
        if (rank.journal == nullptr) {
            continue;
        }
        uint64_t child = rank.journal->process_id;
        for (const uint64_t parent : rank.journal->ancestors) {
            children_seen[{rank.journal->host, parent}].insert(std::exchange(child, parent));
        }
    }
    UnrecordedChildren unrecorded;
    for (uint32_t rank = 0; rank < ranks.ranks.size(); ++rank) {
        const Journal* journal = ranks.ranks[rank].journal;
        const size_t seen =
            journal == nullptr ? 0 : children_seen[{journal->host, journal->process_id}].size();
        if (journal != nullptr && journal->children > seen) {
            unrecorded.count += journal->children - seen;
            unrecorded.parents.push_back(rank);
        }
    }
    return unrecorded;
}

}  // namespace waitscope::archive
