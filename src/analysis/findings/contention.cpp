#include "analysis/findings/contention.h"

#include <algorithm>
#include <cmath>

namespace waitscope::analysis {
namespace {

using profile::Cell;
using profile::Profile;

// Threads that share a core all lose time, also those that only spin in a wait. One that lives for
// a part of the run, or is blocked for the rest, counts as that part of a thread.
void count_competitors(const Definitions& definitions, const Profile& profile, LocationId worst,
                       Contention& contention) {
    const auto lost = profile.by_location({"cpu_wait"_metric, "cpu_wait_in_calls"_metric});
    const auto lives = profile.by_location({"time"_metric, "omp_idle_threads"_metric});
    const auto asleep = profile.by_location({"blocked"_metric, "python_gil_wait"_metric});
    double all_lives = 0;
    double longest_life = 0;
    for (const auto& [id, placement] : definitions.placements) {
        const profile::Location& location = profile.locations[id];
        if (location.host != contention.host || 10 * lost[id] < lost[worst] ||
            !std::ranges::includes(contention.cores, placement.cores)) {
            continue;
        }
        all_lives += lives[id] - asleep[id];
        longest_life =
            std::max(longest_life, lives[profile.locations.ids()[raw(id) - location.thread]]);
        if (contention.ranks.empty() || contention.ranks.back() != location.rank) {
            contention.ranks.push_back(location.rank);
        }
    }
    contention.threads =
        longest_life > 0 ? static_cast<uint32_t>(std::ceil(all_lives / longest_life - 0.25)) : 0;
}

}  // namespace

Contention explain_contention(const Definitions& definitions, const PathFacts& paths) {
    const Profile& profile = paths.profile();
    Contention contention;
    IdVector<LocationId, double> lost(profile.locations.size());
    for (const Cell& cell : paths.lost_time()) {
        lost[cell.location] += cell.value;
        contention.seconds += cell.value;
    }
    const auto worst = id_at<LocationId>(std::ranges::max_element(lost) - lost.begin());
    const auto found = definitions.placements.find(worst);
    if (found == definitions.placements.end()) {
        return contention;
    }
    const trace::Placement& placement = found->second;
    contention.host = profile.locations[worst].host;
    contention.cores = placement.cores;
    contention.host_cores = placement.host_cores;
    contention.launcher = placement.launcher;
    count_competitors(definitions, profile, worst, contention);
    using enum Contention::Reason;
    if (contention.threads <= contention.cores.size()) {
        contention.reason = OtherProcesses;
    } else {
        contention.reason =
            contention.cores.size() < contention.host_cores ? Pinning : Oversubscription;
    }
    return contention;
}

}  // namespace waitscope::analysis
