// Waits for another's work look alike whether that work is uneven or is only done in turn. Trying
// to balance it tells the two apart.

#include <numeric>
#include <set>

#include "analysis/causes/delay_kind.h"
#include "analysis/findings/inquiry.h"

namespace waitscope::analysis {
namespace {

using profile::Cell;
using PathSet = IdVector<CallPathId, uint8_t>;

// The mean time in each call path of one of the causers, and of one of the waiters.
struct Sides {
    Sides(const PathFacts& paths, const Finding& finding)
        : causers(paths.profile().paths.size()), waiters(causers.size()) {
        for (const Cell& cell : paths.own_time()) {
            if (paths.role(cell.path) != PathRole::Work) {
                continue;
            }
            if (std::ranges::binary_search(finding.waited_for, cell.location)) {
                causers[cell.path] += cell.value / static_cast<double>(finding.waited_for.size());
            }
            if (std::ranges::binary_search(finding.waiters, cell.location)) {
                waiters[cell.path] += cell.value / static_cast<double>(finding.waiters.size());
            }
        }
    }

    IdVector<CallPathId, double> causers;
    IdVector<CallPathId, double> waiters;
};

double sum_over(const PathSet& set, const IdVector<CallPathId, double>& times) {
    double sum = 0;
    for (const CallPathId path : set.ids()) {
        sum += set[path] != 0 ? times[path] : 0;
    }
    return sum;
}

class WorkInquiry final : public Inquiry {
public:
    WorkInquiry(const Evidence& evidence, Draft& draft)
        : Inquiry(evidence, draft),
          paths_(evidence.paths),
          profile_(paths_.profile()),
          finding_(draft.finding),
          cause_(*draft.finding.cause),
          is_among_threads_(draft.topic == Topic::AmongThreads || draft.topic == Topic::Join),
          sides_(paths_, finding_),
          work_(main_functions()) {}

    std::optional<Trial> begin() override {
        separate_the_sides();
        if (PathSet all = all_work(); is_nearly_everything(all)) {
            cause_.is_everywhere = true;
            work_ = std::move(all);
        }
        const double of_causers = sum_over(work_, sides_.causers);
        const double of_waiters = sum_over(work_, sides_.waiters);
        cause_.extra_seconds = of_causers - of_waiters;
        cause_.ratio = 50 * of_waiters > of_causers ? of_causers / of_waiters : 0;
        finding_.cure = is_among_threads_ ? Cure::BalanceThreads : Cure::BalanceRanks;
        Trial trial = balance(work_);
        for (const Trial::Target& target : trial.targets) {
            draft_.compared_work.push_back(target.path);
        }
        return trial;
    }

    std::optional<Trial> learn(const Outcome& outcome) override {
        if (finding_.obstacle) {
            finding_.obstacle->gain_together = outcome.gain;
            if (!evidence_.is_worth_having(outcome.gain -
                                           std::max(0.0, finding_.gain.value_or(0)))) {
                finding_.obstacle->gain_together = 0;
            }
            return std::nullopt;
        }
        return finding_.cure == Cure::SendInBlocks ? Inquiry::learn(outcome) : decide(outcome);
    }

private:
    // The contributions of a twentieth or more, with their callees that contribute too. Where the
    // waiters reach one of these functions by another way, that is the same work.
    PathSet main_functions() const {
        const Contributions& contributions = draft_.contributions;
        const double least =
            std::min(contributions.total() / 20, contributions.list().front().seconds);
        PathSet set(profile_.paths.size());
        PathSet is_under(set.size());
        std::set<FunctionKey> functions;
        for (const CallPathId path : set.ids()) {
            const Contribution* part = contributions.of(path);
            const CallPathId parent = profile_.paths[path].parent;
            const bool is_main = part != nullptr && part->seconds >= least && !is_mere_noise(path);
            is_under[path] =
                is_main || (parent != none<CallPathId> && is_under[parent] != 0) ? 1 : 0;
            set[path] =
                part != nullptr && is_under[path] != 0 && is_work(path) && !is_mere_noise(path) ? 1
                                                                                                : 0;
            if (is_main && part->scope == Contribution::Scope::Function) {
                functions.insert(function_of(paths_, path));
            }
        }
        for (const CallPathId path : set.ids()) {
            if (sides_.causers[path] == 0 && sides_.waiters[path] > 0 &&
                functions.contains(function_of(paths_, path))) {
                set[path] = 1;
            }
        }
        return set;
    }

    // A function may also be called from where it is even. Its jitter there costs a little too, but
    // far less for each second than the cause does.
    bool is_mere_noise(CallPathId path) const {
        const CallPathId owner = paths_.owner(path);
        const Contributions& contributions = draft_.contributions;
        return 10 * contributions.seconds_of(owner) < contributions.seconds_of(cause_.path) &&
               4 * contributions.seconds_of(owner) * sides_.causers[cause_.path] <
                   contributions.seconds_of(cause_.path) * sides_.causers[owner];
    }

    bool is_work(CallPathId path) const { return paths_.role(path) == PathRole::Work; }

    // Of the cause's part of the run, and all else that contributes.
    PathSet all_work() const {
        PathSet set;
        for (const CallPathId path : profile_.paths.ids()) {
            const bool is_contemporary =
                paths_.is_of_set_up(path) == paths_.is_of_set_up(cause_.path) ||
                draft_.contributions.of(path) != nullptr;
            set.push_back(is_work(path) && is_contemporary ? 1 : 0);
        }
        return set;
    }

    // Whether the causers spend most of their time in several functions, and longer in each than
    // the waiters, who run them too.
    bool is_nearly_everything(const PathSet& all) const {
        std::map<const Contribution*, std::pair<double, double>> times;
        for (const CallPathId path : all.ids()) {
            if (const Contribution* part = draft_.contributions.of(path);
                part != nullptr && all[path] != 0) {
                times[part].first += sides_.causers[path];
                times[part].second += sides_.waiters[path];
            }
        }
        double covered = 0;
        size_t functions = 0;
        for (const Contribution& part : draft_.contributions.list()) {
            const auto [of_causers, of_waiters] = times[&part];
            if (of_causers > 1.1 * of_waiters && of_waiters > 0) {
                covered += of_causers;
                functions += part.seconds >= 0.02 * draft_.contributions.total() ? 1 : 0;
            }
        }
        return !is_among_threads_ && functions >= 3 &&
               covered >= 0.75 * sum_over(all, sides_.causers);
    }

    Trial balance(const PathSet& set) const {
        Trial trial{finding_.cure};
        for (const CallPathId path : set.ids()) {
            if (set[path] != 0) {
                trial.targets.push_back({path});
            }
        }
        return trial;
    }

    uint32_t sharer_of(LocationId id) const {
        return is_among_threads_ ? profile_.locations[id].thread : profile_.locations[id].rank;
    }

    // On a noisy machine each side is late now and then. If one has clearly more work, it is the
    // cause.
    void separate_the_sides() {
        std::vector<LocationId> both;
        std::ranges::set_union(finding_.waiters, finding_.waited_for, std::back_inserter(both));
        if (both.size() == finding_.waiters.size() + finding_.waited_for.size()) {
            return;
        }
        const std::vector<double> sums = totals();
        const auto work_of = [&](LocationId id) { return sums[sharer_of(id)]; };
        const auto [least, most] = std::ranges::minmax(both, {}, work_of);
        const double middle = (work_of(least) + work_of(most)) / 2;
        const auto is_heavy = [&](LocationId id) { return work_of(id) > middle; };
        const auto light =
            static_cast<double>(std::ranges::count_if(finding_.waiters, std::not_fn(is_heavy)));
        const double explained = (work_of(most) - work_of(least)) * (is_among_threads_ ? 1 : light);
        if (light > 0 && std::ranges::any_of(finding_.waited_for, is_heavy) &&
            explained >= 0.4 * (finding_.seconds - finding_.chained_seconds)) {
            std::erase_if(finding_.waiters, is_heavy);
            std::erase_if(finding_.waited_for, std::not_fn(is_heavy));
            cause_.locations = finding_.waited_for;
            sides_ = Sides(paths_, finding_);
        }
    }

    // The work of each rank, or of each thread number, over the whole run. A rank has that of its
    // busiest thread.
    std::vector<double> totals() const {
        IdVector<LocationId, double> of_locations(profile_.locations.size());
        for (const Cell& cell : paths_.own_time()) {
            of_locations[cell.location] += work_[cell.path] != 0 ? cell.value : 0;
        }
        std::vector<double> sums;
        for (const LocationId id : of_locations.ids()) {
            const uint32_t who = sharer_of(id);
            sums.resize(std::max<size_t>(sums.size(), who + 1));
            sums[who] = is_among_threads_ ? sums[who] + of_locations[id]
                                          : std::max(sums[who], of_locations[id]);
        }
        return sums;
    }

    std::optional<Trial> decide(const Outcome& balanced) {
        const Unevenness& unevenness = balanced.unevenness;
        const std::vector<double> sums = totals();
        const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
        const bool is_alone = std::ranges::max(sums) >= 0.98 * total;
        const bool gains_little = 4 * balanced.gain < gain_if_waits_vanished(unevenness.sharers);
        const bool is_even = 5 * unevenness.moved < unevenness.work;
        if (unevenness.sharers < 2 || (!is_alone && gains_little && is_even && cause_.ratio == 0)) {
            finding_.kind = is_alone ? FindingKind::SerialSection : FindingKind::Dependency;
            finding_.cure = Cure::None;
            return std::nullopt;
        }
        if (!is_alone && gains_little && is_even && share_of_pairs() >= 0.2) {
            return as_pipeline(unevenness);
        }
        double surplus = 0;
        for (const double sum : sums) {
            surplus += std::max(0.0, sum - total / unevenness.sharers);
        }
        if (is_alone) {
            finding_.kind = FindingKind::SerialSection;
        } else {
            finding_.kind = surplus >= 0.4 * unevenness.moved ? FindingKind::Imbalance
                                                              : FindingKind::MovingImbalance;
        }
        take_gain(balanced.gain);
        return gains_little ? try_with_obstacle() : std::nullopt;
    }

    double gain_if_waits_vanished(uint32_t sharers) const {
        std::set<uint32_t> ranks;
        for (const LocationId location : finding_.waiters) {
            ranks.insert(is_among_threads_ ? profile_.locations[location].rank : 0);
        }
        return (finding_.seconds - finding_.chained_seconds) /
               static_cast<double>(std::max<size_t>(1, sharers * ranks.size()));
    }

    static bool is_for_one_partner(MetricId wait) {
        return is_point_to_point(delay_kind_of(wait)) ||
               wait == "pthread_lock_contention_conditional"_metric;
    }

    double share_of_pairs() const {
        double in_pairs = 0;
        double all = 0;
        for (const auto& [where, place] : draft_.places) {
            in_pairs += is_for_one_partner(where.first) ? place.seconds : 0;
            all += place.seconds;
        }
        return all > 0 ? in_pairs / all : 0;
    }

    // Each works for one part of the time in which it works or waits.
    std::optional<Trial> as_pipeline(const Unevenness& unevenness) {
        finding_.kind = FindingKind::Pipeline;
        finding_.pipeline_depth = 1 + finding_.seconds / unevenness.work;
        finding_.cure = Cure::SendInBlocks;
        Trial trial{finding_.cure};
        for (const auto& [where, place] : draft_.places) {
            if (is_for_one_partner(where.first) &&
                delay_kind_of(where.first) != DelayKind::LateReceiver) {
                trial.targets.push_back({where.second});
            }
        }
        return trial;
    }

    // The function in which the waiters spend most time beyond the causers'.
    std::optional<Trial> try_with_obstacle() {
        std::map<FunctionKey, Obstacle> others;
        for (const CallPathId path : work_.ids()) {
            if (work_[path] == 0 && is_work(path) &&
                sides_.waiters[path] + sides_.causers[path] > 0) {
                Obstacle& other =
                    others.try_emplace(function_of(paths_, path), Obstacle{path}).first->second;
                other.extra_seconds += sides_.waiters[path] - sides_.causers[path];
                other.path = sides_.waiters[path] > sides_.waiters[other.path] ? path : other.path;
            }
        }
        const auto largest = std::ranges::max_element(
            others, {}, [](const auto& entry) { return entry.second.extra_seconds; });
        if (largest == others.end() || largest->second.extra_seconds <= 0 ||
            10 * largest->second.extra_seconds < cause_.extra_seconds ||
            finding_.kind == FindingKind::MovingImbalance) {
            return std::nullopt;
        }
        finding_.obstacle = largest->second;
        finding_.obstacle->path = paths_.owner(largest->second.path);
        PathSet both = work_;
        for (const CallPathId path : both.ids()) {
            if (is_work(path) && function_of(paths_, path) == largest->first) {
                both[path] = 1;
            }
        }
        return balance(both);
    }

    const PathFacts& paths_;
    const profile::Profile& profile_;
    Finding& finding_;
    Cause& cause_;
    const bool is_among_threads_;
    Sides sides_;
    PathSet work_;  // What the cure balances.
};

}  // namespace

std::unique_ptr<Inquiry> inquire_into_work(const Evidence& evidence, Draft& draft) {
    return std::make_unique<WorkInquiry>(evidence, draft);
}

}  // namespace waitscope::analysis
