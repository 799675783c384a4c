#include "analysis/findings/plan.h"

#include <cmath>
#include <map>

#include "analysis/causes/delay_kind.h"

namespace waitscope::analysis {
namespace {

using profile::Cell;
using profile::Profile;

// By rank, or by the number of a thread within its rank.
using BySharer = std::map<uint32_t, double>;

double sum_of(const BySharer& amounts) {
    double sum = 0;
    for (const auto& [who, amount] : amounts) {
        sum += amount;
    }
    return sum;
}

// A call path, with its helpers, that has made others wait.
struct Suspect {
    CallPathId path{};
    BySharer costs{};
    BySharer times{};
    double cost = 0;

    bool is_of_one_alone() const {
        double most = 0;
        for (const auto& [who, time] : times) {
            most = std::max(most, time);
        }
        return most >= 0.98 * sum_of(times);
    }
};

struct Cluster {
    SubjectId subject;
    bool is_of_set_up;
    bool is_of_one_alone;
    BySharer costs{};
    double squares = 0;

    // The cosine between the two sets of costs: 1 if the same ones are late in equal proportions.
    double likeness(const Suspect& suspect) const {
        double product = 0;
        double own_squares = 0;
        for (const auto& [who, cost] : suspect.costs) {
            const auto found = costs.find(who);
            product += found == costs.end() ? 0 : cost * found->second;
            own_squares += cost * cost;
        }
        return product / std::sqrt(squares * own_squares);
    }

    void add(const Suspect& suspect) {
        for (const auto& [who, cost] : suspect.costs) {
            double& sum = costs[who];
            squares += cost * (2 * sum + cost);
            sum += cost;
        }
    }
};

std::vector<Cell> costs_of(const Profile& profile, Topic topic) {
    std::vector<Cell> cells;
    for (size_t index = 0; index < delay_metrics.size(); ++index) {
        const auto kind = id_at<DelayKind>(index);
        const bool is_wanted = topic == Topic::AmongRanks
                                   ? kind < DelayKind::Finalize || kind == DelayKind::OneSided ||
                                         kind == DelayKind::Wakeup
                                   : kind == DelayKind::OmpBarrier || kind == DelayKind::Thread;
        if (is_wanted) {
            cells =
                profile::sum(cells, profile::sum(profile.cells(delay_metrics[index].short_term),
                                                 profile.cells(delay_metrics[index].long_term)));
        }
    }
    return cells;
}

// The costliest first.
std::vector<Suspect> find_suspects(const PathFacts& paths, Topic topic) {
    const Profile& profile = paths.profile();
    const auto who = [&](const Cell& cell) {
        const profile::Location& location = profile.locations[cell.location];
        return topic == Topic::AmongRanks ? location.rank : location.thread;
    };
    std::vector<Suspect> suspects;
    IdVector<CallPathId, size_t> places(profile.paths.size(), SIZE_MAX);
    for (const Cell& cell : costs_of(profile, topic)) {
        if (paths.role(cell.path) == PathRole::Work && cell.value > 0) {
            size_t& place = places[paths.owner(cell.path)];
            if (place == SIZE_MAX) {
                place = suspects.size();
                suspects.push_back({paths.owner(cell.path)});
            }
            suspects[place].costs[who(cell)] += cell.value;
            suspects[place].cost += cell.value;
        }
    }
    for (const Cell& cell : paths.own_time()) {
        if (const size_t place = places[paths.owner(cell.path)]; place != SIZE_MAX) {
            suspects[place].times[who(cell)] += cell.value;
        }
    }
    std::ranges::stable_sort(suspects, std::greater<>(), &Suspect::cost);
    return suspects;
}

class Clustering {
public:
    Clustering(const PathFacts& paths, Topic topic, double threshold, Plan& plan)
        : paths_(paths), topic_(topic), threshold_(threshold), plan_(plan) {}

    // Suspects must come in order of falling cost. A small one has few samples, which say little of
    // who runs it, so it joins others more readily.
    SubjectId place(const Suspect& suspect) {
        constexpr size_t most_clusters = 8;
        const bool is_small = suspect.cost < threshold_;
        const bool is_alone = suspect.is_of_one_alone();
        Cluster* best = nullptr;
        double best_score = is_small ? 0.5 : 0.8;
        for (Cluster& cluster : clusters_) {
            const int differences =
                (cluster.is_of_set_up == paths_.is_of_set_up(suspect.path) ? 0 : 1) +
                (cluster.is_of_one_alone == is_alone ? 0 : 1);
            const double score = cluster.likeness(suspect) - 0.15 * differences;
            if ((is_small || differences == 0) && score > best_score) {
                best = &cluster;
                best_score = score;
            }
        }
        if (best == nullptr && clusters_.size() == most_clusters) {
            best = &*std::ranges::max_element(
                clusters_, {}, [&](const Cluster& cluster) { return cluster.likeness(suspect); });
        } else if (best == nullptr) {
            best = &clusters_.emplace_back(
                Cluster{plan_.topics.add(topic_), paths_.is_of_set_up(suspect.path), is_alone});
        }
        best->add(suspect);
        return best->subject;
    }

private:
    const PathFacts& paths_;
    const Topic topic_;
    const double threshold_;
    Plan& plan_;
    std::vector<Cluster> clusters_;
};

Plan::Route route_by_role(const PathFacts& paths, CallPathId path) {
    const auto all_to = [&](Topic topic) {
        return Plan::Route{subject_of(topic), subject_of(topic), subject_of(topic),
                           paths.role(path)};
    };
    switch (paths.role(path)) {
    case PathRole::LostCpu:
        return all_to(Topic::LostCpu);
    case PathRole::Mpi:
        return all_to(Topic::Transfer);
    case PathRole::Runtime:
        return all_to(Topic::Runtime);
    case PathRole::Work:
        return {.of_idle_threads =
                    subject_of(paths.is_of_set_up(path) ? Topic::SerialSetUp : Topic::SerialSteps)};
    default:
        return {.role = paths.role(path)};
    }
}

}  // namespace

Plan plan_subjects(const PathFacts& paths, double threshold) {
    Plan plan;
    while (plan.topics.size() < raw(Topic::AmongRanks)) {
        plan.topics.add(id_at<Topic>(plan.topics.size()));
    }
    for (const CallPathId path : paths.profile().paths.ids()) {
        plan.routes.add(route_by_role(paths, path));
    }
    IdVector<CallPathId, double> at_shutdown(plan.routes.size());
    for (const Cell& cell : paths.profile().cells("delay_finalize"_metric)) {
        at_shutdown[paths.owner(cell.path)] += cell.value;
    }
    for (const auto& [topic, field] : {std::pair(Topic::AmongRanks, &Plan::Route::of_ranks),
                                       std::pair(Topic::AmongThreads, &Plan::Route::of_threads)}) {
        Clustering clustering(paths, topic, threshold, plan);
        IdVector<CallPathId, SubjectId> of_owners(plan.routes.size(), none<SubjectId>);
        for (const Suspect& suspect : find_suspects(paths, topic)) {
            of_owners[suspect.path] = clustering.place(suspect);
            if (topic == Topic::AmongRanks) {
                plan.routes[suspect.path].takes_shutdown =
                    suspect.cost >= std::max(threshold, at_shutdown[suspect.path]);
            }
        }
        for (const CallPathId path : plan.routes.ids()) {
            if (paths.role(path) == PathRole::Work) {
                plan.routes[path].*field = of_owners[paths.owner(path)];
                plan.routes[path].takes_shutdown = plan.routes[paths.owner(path)].takes_shutdown;
            }
        }
    }
    return plan;
}

Plan Plan::shared(exchange::Exchange& exchange) const {
    const std::vector<Topic> all_topics = exchange.broadcast<Topic>(topics);
    const std::vector<Route> all_routes = exchange.broadcast<Route>(routes);
    return {{all_topics.begin(), all_topics.end()}, {all_routes.begin(), all_routes.end()}};
}

Topic topic_of(MetricId wait, bool is_caused_by_stream) {
    switch (raw(wait)) {
    case raw("mpi_finalize_wait"_metric):
        return Topic::Shutdown;
    case raw("omp_lock_contention_critical"_metric):
    case raw("omp_lock_contention_api"_metric):
    case raw("omp_ordered_wait"_metric):
    case raw("pthread_lock_contention_mutex_lock"_metric):
    case raw("python_gil_wait"_metric):
    case raw("semaphore_contention"_metric):
    case raw("mpi_rma_sync_lock_competition"_metric):
    case raw("mpi_rma_comm_lock_competition"_metric):
        return Topic::Lock;
    case raw("pthread_join_wait"_metric):
        return Topic::Join;
    case raw("device_collective_wait"_metric):
        return Topic::DeviceCollective;
    default:
        break;
    }
    if (delay_kind_of(wait) == DelayKind::Device) {
        return is_caused_by_stream ? Topic::BusyDevice : Topic::LateLaunch;
    }
    return is_among_threads(delay_kind_of(wait)) ? Topic::AmongThreads : Topic::AmongRanks;
}

}  // namespace waitscope::analysis
