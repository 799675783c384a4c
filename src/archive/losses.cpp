#include "archive/losses.h"

#include <fmt/core.h>

#include "base/text.h"

namespace waitscope::archive {

void Losses::add(const std::string& reason, uint32_t rank, double seconds) {
    Loss& loss = losses_[reason];
    loss.ranks.insert(rank);
    loss.since = loss.since < 0 || (seconds >= 0 && seconds < loss.since) ? seconds : loss.since;
}

std::vector<std::string> Losses::describe() const {
    std::vector<std::string> lines;
    for (const auto& [reason, loss] : losses_) {
        const std::string since =
            loss.since < 0 ? "" : fmt::format(", from {:.3f} s on", loss.since);
        const std::vector<uint32_t> ranks(loss.ranks.begin(), loss.ranks.end());
        lines.push_back(fmt::format("{}{}: {}", rank_ranges(ranks), since, reason));
    }
    return lines;
}

}  // namespace waitscope::archive
