// No cure is replayed here. Which worker gets which task changes with the work, and a replay would
// have to hold that fixed.

#include "analysis/findings/inquiry.h"
#include "trace/python.h"

namespace waitscope::analysis {
namespace {

class WakeupInquiry final : public Inquiry {
public:
    using Inquiry::Inquiry;

    std::optional<Trial> begin() override {
        Finding& finding = draft_.finding;
        const IdVector<LocationId, double> work = work_by_location();
        double of_causers = 0;
        for (const LocationId location : finding.waited_for) {
            of_causers += work[location] / static_cast<double>(finding.waited_for.size());
        }
        // The function may also run while nobody waits.
        const double of_each_waiter =
            finding.seconds / static_cast<double>(std::max<size_t>(1, finding.waiters.size()));
        if (finding.cause) {
            finding.cause->extra_seconds = std::min(of_causers, of_each_waiter);
        }
        finding.kind = kind_of(draft_.contributions.list().front(), work);
        return std::nullopt;
    }

private:
    FindingKind kind_of(const Contribution& cause, const IdVector<LocationId, double>& work) const {
        const Finding& finding = draft_.finding;
        if (is_polling(cause.callee)) {
            return FindingKind::Unexplained;
        }
        if (is_of_interpreter(cause) || finding.timing == Timing::SetUp) {
            return FindingKind::Dependency;
        }
        const auto doers = std::ranges::count_if(work, [](double seconds) { return seconds > 0; });
        if (doers > 1 && std::ranges::any_of(finding.waiters,
                                             [&](LocationId waiter) { return work[waiter] > 0; })) {
            return FindingKind::Imbalance;
        }
        return finding.waited_for.size() == 1 && starves_workers() ? FindingKind::SerialSection
                                                                   : FindingKind::Dependency;
    }

    // A library that mostly sleeps is waiting for something, as joblib does for its results.
    bool is_polling(CallPathId function) const {
        const PathFacts& paths = evidence_.paths;
        if (function == none<CallPathId> ||
            !trace::is_python(paths.profile().region_of(function))) {
            return false;
        }
        std::vector<bool> is_under(paths.profile().paths.size());
        for (const CallPathId path : paths.profile().paths.ids()) {
            const CallPathId parent = paths.profile().paths[path].parent;
            is_under[raw(path)] =
                path == function || (parent != none<CallPathId> && is_under[raw(parent)]);
        }
        double asleep = 0;
        double all = 0;
        for (const profile::Cell& cell : paths.own_time()) {
            if (is_under[raw(cell.path)] && paths.owner(cell.path) == paths.owner(function)) {
                const RegionTraits& traits = paths.traits(cell.path);
                asleep += traits.nature == Nature::OffCpu && traits.time_metric == "comp"_metric
                              ? cell.value
                              : 0;
                all += cell.value;
            }
        }
        return 2 * asleep > all;
    }

    // Every process starts, imports and ends, and that is no task.
    bool is_of_interpreter(const Contribution& cause) const {
        const profile::Profile& profile = evidence_.paths.profile();
        return profile.paths[cause.path].parent == none<CallPathId> ||
               (cause.callee != none<CallPathId> &&
                trace::is_import(profile.region_of(cause.callee)));
    }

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
