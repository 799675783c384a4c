// What follows the words "try" and "to gain".

#include <fmt/core.h>

#include "analysis/region_traits.h"
#include "analysis/replay/scenario.h"
#include "base/text.h"
#include "report/phrases.h"
#include "report/words/sentences.h"

namespace waitscope::report {
namespace {

using analysis::Cure;
using analysis::Finding;
using analysis::FindingKind;

// "with mpirun --map-by slot:PE=2 --bind-to core"
std::string binding_option(const analysis::Contention& found) {
    const size_t cores =
        std::max<size_t>(1, found.threads / std::max<size_t>(1, found.ranks.size()));
    switch (found.launcher) {
    case trace::Launcher::OpenMpi:
        return fmt::format("mpirun --map-by slot:PE={} --bind-to core", cores);
    case trace::Launcher::Hydra:
        return fmt::format("mpiexec -bind-to core:{}", cores);
    case trace::Launcher::Slurm:
        return fmt::format("srun --cpus-per-task={} --cpu-bind=cores", cores);
    default:
        return "";
    }
}

std::string more_cores(const analysis::Contention& found) {
    using Reason = analysis::Contention::Reason;
    if (found.reason == Reason::Unknown) {
        return "giving each thread a core of its own";
    }
    if (found.reason == Reason::OtherProcesses) {
        return "running on cores that nothing else uses";
    }
    const std::string option = binding_option(found);
    const std::string fewer =
        found.threads > found.ranks.size() ? "a smaller OMP_NUM_THREADS" : "a smaller -n";
    const std::string at_most =
        fmt::format("at most {} on such a host", counted(found.host_cores, "thread"));
    if (found.reason == Reason::Oversubscription) {
        return fmt::format("running {}, with more hosts or {}", at_most, fewer);
    }
    return fmt::format("giving each thread a core of its own: {}{}",
                       option.empty() ? "widen taskset, OMP_PLACES or the job's cores"
                                      : option + ", without taskset",
                       found.threads > found.host_cores ? "; and run " + at_most : "");
}

bool is_in_data_loader(const profile::Profile& profile, profile::CallPathId path) {
    for (; path != none<profile::CallPathId>; path = profile.paths[path].parent) {
        if (profile.region_of(path).file.ends_with("/torch/utils/data/dataloader.py")) {
            return true;
        }
    }
    return false;
}

std::string balancing(const Subject& subject, const analysis::Cause& cause) {
    const Finding& finding = subject.finding;
    const bool is_among_threads = finding.cure == Cure::BalanceThreads;
    const bool is_blocked =
        analysis::traits_of(subject.result.profile.region_of(cause.path)).time_metric ==
        "blocked"_metric;
    const bool is_openmp = finding.metric == "omp_ibarrier_wait"_metric ||
                           finding.metric == "omp_ebarrier_wait"_metric;
    if (is_in_data_loader(subject.result.profile, cause.path)) {
        return "giving each rank an equal share of the slow samples; the DataLoader's num_workers "
               "would also load them ahead";
    }
    if (finding.kind == FindingKind::SerialSection) {
        return fmt::format("sharing this {} among all {}", is_blocked ? "I/O" : "work",
                           is_among_threads ? "threads" : "ranks");
    }
    if (is_openmp) {
        return "sharing this work out by its cost; for a loop, with schedule(dynamic) or "
               "schedule(guided)";
    }
    if (finding.kind == FindingKind::MovingImbalance) {
        return "evening this work out within each step, since it is even only in sum";
    }
    if (subject.parties.are_same) {
        return "evening this work out";
    }
    if (cause.is_everywhere) {
        return fmt::format("giving {} less of the input; no single function is at fault",
                           subject.parties.causers.name);
    }
    return fmt::format("giving {} less of this work", subject.parties.causers.name);
}

std::string with_obstacle(const Subject& subject, const analysis::Obstacle& obstacle) {
    const std::string other = work_phrase(subject.result.profile, {obstacle.path}, item_columns);
    const std::string fact =
        fmt::format("{} {} longer in {}", subject.parties.waiters.does("spend"),
                    duration_phrase(obstacle.extra_seconds), other);
    if (obstacle.gain_together > 0) {
        return fmt::format("balancing this only together with other work: {}", fact);
    }
    return "not balancing this alone: " + fact;
}

// Small messages cost their latency, and large ones their bytes.
std::string fewer_transfers(const analysis::Traffic& traffic) {
    constexpr double small_message = 8192;
    constexpr double many = 1000;
    const double count = traffic.messages > 0 ? traffic.messages : traffic.calls;
    // No network is so slow. Such a message waits for its sender or receiver to call MPI again.
    constexpr double slowest_latency = 200e-6;
    constexpr double slowest_bytes_per_second = 50e6;
    if (traffic.messages > 0 &&
        traffic.seconds > count * slowest_latency + traffic.bytes / slowest_bytes_per_second) {
        return "finding out why these messages make no progress, since they take far longer than a "
               "network needs";
    }
    if (count > 0 && traffic.bytes / count > small_message) {
        return fmt::format("moving less than these {}", bytes_phrase(traffic.bytes));
    }
    if (count < many) {
        return "";
    }
    if (traffic.messages > 0) {
        return "packing these small messages into fewer and larger ones";
    }
    return traffic.bytes >= count ? "making this call less often, or with several values at once"
                                  : "making this call less often";
}

std::string advice_of_cure(const Subject& subject, const analysis::Cause& cause) {
    const Finding& finding = subject.finding;
    switch (finding.cure) {
    case Cure::BalanceRanks:
    case Cure::BalanceThreads:
        return balancing(subject, cause);
    case Cure::UseAllThreads:
        return "running this code in a parallel region, if it can be split";
    case Cure::SendInBlocks:
        return "passing results on in smaller blocks, so that the next one can start earlier";
    case Cure::RemoveLock:
        if (finding.metric == "python_gil_wait"_metric) {
            return subject.result.profile.metrics[finding.metric].advice.text();
        }
        return "moving this work out of the lock, or giving each thread its own data to update";
    case Cure::OverlapWithDevice:
        return "letting host and device work at the same time, by waiting for results only when "
               "they are needed";
    default:
        return "";
    }
}

// A loader's first batch is slow however many workers it has.
std::string advice_on_wakeups(const Subject& subject) {
    if (subject.finding.timing == analysis::Timing::SetUp) {
        return "";
    }
    switch (subject.finding.kind) {
    case FindingKind::Imbalance:
        return "splitting the longest tasks, or handing more of them out at once and the longest "
               "first";
    case FindingKind::SerialSection:
        return "moving this work into the tasks, or doing it while the workers are busy";
    default:
        return is_in_data_loader(subject.result.profile, subject.finding.wait_path)
                   ? "a larger num_workers, if there are cores for them, "
                     "or doing less for each sample"
                   : "";
    }
}

std::string_view replayed_change(Cure cure) {
    switch (cure) {
    case Cure::UseAllThreads:
        return "all threads sharing it";
    case Cure::SendInBlocks:
        static_assert(analysis::blocks_of_a_message == 8);
        return "8 blocks for each message";
    case Cure::RemoveLock:
        return "no waiting for the lock";
    case Cure::OverlapWithDevice:
        return "one wait at the end";
    case Cure::FreeCores:
        return "a core for each thread";
    default:
        return "that work balanced";
    }
}

// A transfer has no cure to replay, but no cure gains more than an ideal network.
std::optional<double> bound_of_transfer(const Subject& subject) {
    const std::optional<double> ideal = subject.result.ideal_network_gain;
    const bool says_something = subject.finding.traffic && ideal &&
                                !subject.may_follow_from_lost_cpu() &&
                                10 * *ideal * subject.result.run.threads >= subject.finding.seconds;
    return says_something ? ideal : std::nullopt;
}

}  // namespace

std::string advice_for(const Subject& subject) {
    const Finding& finding = subject.finding;
    const profile::Profile& profile = subject.result.profile;
    if (finding.contention) {
        return more_cores(*finding.contention);
    }
    if (finding.traffic) {
        return subject.may_follow_from_lost_cpu() ? "" : fewer_transfers(*finding.traffic);
    }
    if (finding.cause && subject.is_of_wakeups()) {
        return advice_on_wakeups(subject);
    }
    if (finding.obstacle) {
        return with_obstacle(subject, *finding.obstacle);
    }
    if (finding.cause && finding.is_advised) {
        return advice_of_cure(subject, *finding.cause);
    }
    if (finding.cause &&
        profile.region_of(finding.cause->path).name == analysis::stream_idle_name) {
        return "making fewer and larger launches, or launching them as one graph";
    }
    if (finding.cause) {
        const analysis::CallKind kind =
            analysis::traits_of(profile.region_of(finding.cause->path)).kind;
        if (analysis::is_device_call(kind) && kind != analysis::CallKind::KernelLaunch) {
            return "";
        }
    }
    // A metric that was added at run time brings the only advice that there is.
    const bool is_by_pattern = finding.kind == FindingKind::Device ||
                               raw(finding.metric) >= profile::built_in_metric_count;
    return is_by_pattern ? profile.metrics[finding.metric].advice.text() : "";
}

std::string gain_of(const Subject& subject) {
    const Finding& finding = subject.finding;
    const auto of_the_run = [&](double gain) {
        return fmt::format("{} ({} of the run)", duration_phrase(gain),
                           percent_phrase(gain / subject.result.run.seconds));
    };
    if (const std::optional<double> ideal = bound_of_transfer(subject)) {
        return fmt::format("at most {}, by a replay with an ideal network", of_the_run(*ideal));
    }
    if (!finding.gain) {
        return "";
    }
    const double gain = *finding.gain;
    const bool is_loss = gain < -0.005 * subject.result.run.seconds;
    if (finding.obstacle && finding.obstacle->gain_together > 0) {
        const std::string alone =
            is_loss ? "loses " + duration_phrase(-gain)
                    : (finding.is_advised ? "gains " + duration_phrase(gain) : "gains nothing");
        return fmt::format("{}, by a replay with both balanced; balancing this alone {}",
                           of_the_run(finding.obstacle->gain_together), alone);
    }
    const std::string replay = fmt::format("a replay with {}", replayed_change(finding.cure));
    if (finding.is_advised) {
        return fmt::format("{}, by {}", of_the_run(gain), replay);
    }
    return is_loss ? fmt::format("nothing: {} takes {} longer", replay, duration_phrase(-gain))
                   : fmt::format("nothing: {} takes as long", replay);
}

std::vector<FindingWords::Replay> replays_of(const Subject& subject) {
    const Finding& finding = subject.finding;
    if (const std::optional<double> ideal = bound_of_transfer(subject)) {
        return {{"an ideal network", *ideal}};
    }
    std::vector<FindingWords::Replay> replays;
    if (finding.gain) {
        replays.push_back({std::string(replayed_change(finding.cure)), *finding.gain});
    }
    if (finding.obstacle && finding.obstacle->gain_together > 0) {
        replays.push_back({"both balanced", finding.obstacle->gain_together});
    }
    return replays;
}

}  // namespace waitscope::report
