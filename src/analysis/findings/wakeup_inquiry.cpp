// No cure is replayed here. Which worker gets which task changes with the work, and a replay would
// have to hold that fixed.

#include "analysis/findings/inquiry.h"

namespace waitscope::analysis {
namespace {

class WakeupInquiry final : public Inquiry {
public:
    using Inquiry::Inquiry;

    std::optional<Trial> begin() override {
        Finding& finding = draft_.finding;
        const IdVector<LocationId, double> work = work_by_location();
        const auto does_the_work = [&](LocationId location) { return work[location] > 0; };
        double of_causers = 0;
        for (const LocationId location : finding.waited_for) {
            of_causers += work[location] / static_cast<double>(finding.waited_for.size());
        }
        if (finding.cause) {
            finding.cause->extra_seconds = of_causers;
        }
        const size_t idle_peers = std::ranges::count_if(finding.waiters, does_the_work);
        const size_t doers =
            std::ranges::count_if(work, [](double seconds) { return seconds > 0; });
        // All processes import the same modules as they start, and that is no task.
        if (idle_peers > 0 && doers > 1 && finding.timing != Timing::SetUp) {
            finding.kind = FindingKind::Imbalance;
        } else if (finding.waited_for.size() == 1 && starves_workers()) {
            finding.kind = FindingKind::SerialSection;
        } else {
            finding.kind = FindingKind::Dependency;
        }
        return std::nullopt;
    }

private:
    // In the cause's function, from wherever it is called.
    IdVector<LocationId, double> work_by_location() const {
        const PathFacts& paths = evidence_.paths;
        const FunctionKey cause = function_of(paths, draft_.contributions.list().front().path);
        IdVector<LocationId, double> work(paths.profile().locations.size());
        for (const profile::Cell& cell : paths.own_time()) {
            if (paths.role(cell.path) == PathRole::Work && function_of(paths, cell.path) == cause) {
                work[cell.location] += cell.value;
            }
        }
        return work;
    }

    // A pool's threads or processes wait, and not the one that has started them.
    bool starves_workers() const {
        return std::ranges::all_of(draft_.finding.waiters, [&](LocationId waiter) {
            const profile::Location& location = evidence_.paths.profile().locations[waiter];
            return location.thread > 0 || location.parent != none<ProcessId>;
        });
    }
};

}  // namespace

std::unique_ptr<Inquiry> inquire_into_wakeups(const Evidence& evidence, Draft& draft) {
    return std::make_unique<WakeupInquiry>(evidence, draft);
}

}  // namespace waitscope::analysis
