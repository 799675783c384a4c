#include "report/timeline/instances.h"

#include <algorithm>

namespace waitscope::report {
namespace {

constexpr size_t most_instances = 3;
constexpr size_t most_steps = 24;

WorstWait with_chain(const MarkTable& marks, LocationId location, const WaitSpan& first) {
    WorstWait worst{location, first, first.start, {location}};
    const WaitSpan* wait = &first;
    for (size_t step = 0; wait != nullptr && step < most_steps; ++step) {
        const Lead lead = marks.lead_of(location, *wait);
        worst.since = std::min(worst.since, lead.since);
        location = wait->causer;
        if (std::find(worst.chain.begin(), worst.chain.end(), location) == worst.chain.end()) {
            worst.chain.push_back(location);
        }
        wait = lead.next;
    }
    return worst;
}

}  // namespace

std::vector<WorstWait> worst_waits(const MarkTable& marks, const analysis::Finding& finding) {
    std::vector<WorstWait> found;
    const auto is_new = [&](const WaitSpan& wait) {
        return std::none_of(found.begin(), found.end(), [&](const WorstWait& other) {
            return wait.start < other.wait.end && other.wait.start < wait.end;
        });
    };
    for (const analysis::WaitName& name : finding.worst_waits) {
        const std::span<const WaitSpan> waits = marks.waits(name.location);
        const auto wait = std::find_if(waits.begin(), waits.end(), [&](const WaitSpan& each) {
            return each.number == name.number;
        });
        if (wait != waits.end() && is_new(*wait)) {
            found.push_back(with_chain(marks, name.location, *wait));
        }
        if (found.size() == most_instances) {
            break;
        }
    }
    return found;
}

}  // namespace waitscope::report
