// The inquiries into subjects whose kind is plain from their topic.

#include "analysis/findings/inquiry.h"

#include <set>

#include "analysis/causes/delay_kind.h"
#include "analysis/findings/contention.h"

namespace waitscope::analysis {
namespace {

using profile::Cell;

// The time that the cause's locations spend in its call paths, each on average.
double mean_time_of_causers(const Evidence& evidence, const Draft& draft) {
    const std::vector<LocationId>& causers = draft.finding.waited_for;
    double sum = 0;
    for (const Cell& cell : evidence.paths.own_time()) {
        const bool counts = draft.contributions.of(cell.path) != nullptr &&
                            std::ranges::binary_search(causers, cell.location);
        sum += counts ? cell.value : 0;
    }
    return causers.empty() ? 0 : sum / static_cast<double>(causers.size());
}

// A subject that has no cure to try.
class Plain : public Inquiry {
public:
    Plain(const Evidence& evidence, Draft& draft, FindingKind kind) : Inquiry(evidence, draft) {
        draft.finding.kind = kind;
        if (draft.finding.cause) {
            draft.finding.cause->extra_seconds = mean_time_of_causers(evidence, draft);
        }
    }

    std::optional<Trial> begin() override { return std::nullopt; }

protected:
    Trial try_cure(Cure cure) const {
        draft_.finding.cure = cure;
        return {cure};
    }
};

class Transfer final : public Plain {
public:
    Transfer(const Evidence& evidence, Draft& draft)
        : Plain(evidence, draft, FindingKind::Transfer) {}

    // The bytes of a non-blocking message are counted at the call that starts or completes it, so
    // all point-to-point calls are taken together.
    std::optional<Trial> begin() override {
        const PathFacts& paths = evidence_.paths;
        if (draft_.own_losses.empty()) {
            return std::nullopt;
        }
        const CallPathId main_path = draft_.contributions.list().front().path;
        const bool is_in_pairs = paths.traits(main_path).time_metric == "mpi_point2point"_metric &&
                                 !polls(paths.traits(main_path).kind);
        const auto sum = [&](const std::vector<Cell>& cells) {
            double total = 0;
            for (const Cell& cell : cells) {
                const bool counts =
                    is_in_pairs ? paths.traits(cell.path).time_metric == "mpi_point2point"_metric
                                : function_of(paths, cell.path) == function_of(paths, main_path);
                total += counts ? cell.value : 0;
            }
            return total;
        };
        const profile::Profile& profile = paths.profile();
        const double calls = sum(profile.cells("visits"_metric));
        draft_.finding.traffic = Traffic{
            calls,
            is_in_pairs
                ? sum(profile.cells("comms_send"_metric)) + sum(profile.cells("syncs_send"_metric))
                : 0,
            sum(profile.cells(is_in_pairs ? "bytes_sent"_metric : "bytes_cout"_metric)),
            sum(paths.own_time())};
        return std::nullopt;
    }
};

class LostCpu final : public Plain {
public:
    LostCpu(const Evidence& evidence, Draft& draft)
        : Plain(evidence, draft, FindingKind::CpuContention) {}

    std::optional<Trial> begin() override {
        const PathFacts& paths = evidence_.paths;
        draft_.finding.contention = explain_contention(evidence_.definitions, paths);
        const IdVector<CallPathId, double> own = paths.by_path(paths.own_time());
        const IdVector<CallPathId, double> lost = paths.by_path(paths.lost_time());
        Trial trial = try_cure(Cure::FreeCores);
        for (const CallPathId path : lost.ids()) {
            if (lost[path] > 0) {
                trial.targets.push_back({path, 1 - lost[path] / own[path]});
            }
        }
        return trial;
    }
};

class Lock final : public Plain {
public:
    Lock(const Evidence& evidence, Draft& draft) : Plain(evidence, draft, FindingKind::Lock) {}

    std::optional<Trial> begin() override {
        Trial trial = try_cure(Cure::RemoveLock);
        for (const auto& [where, place] : draft_.places) {
            trial.targets.push_back({where.second});
        }
        return trial;
    }
};

// Whether the host waits for the device or the device for the host, they may be taking turns.
class Device final : public Plain {
public:
    Device(const Evidence& evidence, Draft& draft) : Plain(evidence, draft, FindingKind::Device) {}

    std::optional<Trial> begin() override {
        const profile::Profile& profile = evidence_.paths.profile();
        std::set<CallPathId> waiting_calls;
        for (const MetricId metric : profile.metrics.ids()) {
            if (profile.metrics[metric].is_wait() && delay_kind_of(metric) == DelayKind::Device) {
                for (const Cell& cell : profile.metrics[metric].own_cells) {
                    waiting_calls.insert(cell.path);
                }
            }
        }
        Trial trial{Cure::OverlapWithDevice};
        for (const CallPathId path : profile.paths.ids()) {
            const CallKind kind = evidence_.paths.traits(path).kind;
            if (is_device_call(kind) &&
                (kind >= CallKind::BlockingCopy || waiting_calls.contains(path))) {
                trial.targets.push_back({path});
            }
        }
        const bool is_among_streams = draft_.finding.metric == "device_stream_wait"_metric;
        return trial.targets.empty() || is_among_streams ? std::nullopt : std::optional(trial);
    }

    // A small gain would say nothing of the finding, whose cause is then one side's own pace.
    std::optional<Trial> learn(const Outcome& outcome) override {
        if (outcome.gain >= 0.02 * evidence_.run_seconds) {
            draft_.finding.cure = Cure::OverlapWithDevice;
            take_gain(outcome.gain);
        }
        return std::nullopt;
    }
};

class SerialCode final : public Plain {
public:
    SerialCode(const Evidence& evidence, Draft& draft)
        : Plain(evidence, draft, FindingKind::SerialSection) {}

    std::optional<Trial> begin() override {
        const Finding& finding = draft_.finding;
        const auto workers = static_cast<double>(finding.waiters.size()) /
                             static_cast<double>(std::max<size_t>(1, finding.waited_for.size()));
        Trial trial = try_cure(Cure::UseAllThreads);
        for (const CallPathId path : evidence_.paths.profile().paths.ids()) {
            if (draft_.contributions.of(path) != nullptr) {
                trial.targets.push_back({path, 1 / (1 + workers)});
            }
        }
        return trial;
    }
};

}  // namespace

std::unique_ptr<Inquiry> inquire_into(const Evidence& evidence, Draft& draft) {
    if (!draft.finding.cause) {
        return std::make_unique<Plain>(evidence, draft, FindingKind::Unexplained);
    }
    const Topic topic = draft.topic;
    if (const PathRole role = evidence.paths.role(draft.finding.cause->path);
        (topic == Topic::Shutdown || topic == Topic::Join) && role != PathRole::Work) {
        const FindingKind kind = role == PathRole::LostCpu ? FindingKind::CpuContention
                                 : role == PathRole::Mpi   ? FindingKind::Transfer
                                                           : FindingKind::Runtime;
        return std::make_unique<Plain>(evidence, draft, kind);
    }
    switch (topic) {
    case Topic::LostCpu:
        return std::make_unique<LostCpu>(evidence, draft);
    case Topic::Transfer:
        return std::make_unique<Transfer>(evidence, draft);
    case Topic::Runtime:
        return std::make_unique<Plain>(evidence, draft, FindingKind::Runtime);
    case Topic::Lock:
        return std::make_unique<Lock>(evidence, draft);
    case Topic::BusyDevice:
    case Topic::LateLaunch:
        return std::make_unique<Device>(evidence, draft);
    case Topic::DeviceCollective:
        return std::make_unique<Plain>(evidence, draft, FindingKind::Device);
    case Topic::SerialSetUp:
    case Topic::SerialSteps:
        return std::make_unique<SerialCode>(evidence, draft);
    default:
        return delay_kind_of(draft.finding.metric) == DelayKind::Wakeup
                   ? inquire_into_wakeups(evidence, draft)
                   : inquire_into_work(evidence, draft);
    }
}

}  // namespace waitscope::analysis
