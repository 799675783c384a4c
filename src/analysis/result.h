#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/findings/finding.h"
#include "analysis/hang/standstill.h"
#include "analysis/options.h"
#include "analysis/vocabulary.h"

// Times are in seconds here.

namespace waitscope::analysis {

struct RunFacts {
    uint32_t ranks = 0;
    uint32_t threads = 0;
    uint32_t hosts = 0;
    uint32_t devices = 0;
    uint64_t events = 0;
    double seconds = 0;         // From the first event to the last.
    double paused_seconds = 0;  // Of all threads.
    uint64_t samples = 0;
    uint64_t bytes = 0;              // Of the event files.
    bool is_summary = false;         // It has no waits.
    bool is_profile = false;         // It was read or worked out as one, and never had events.
    bool is_difference = false;      // Of two runs. Shares of its time mean nothing.
    bool is_snapshot = false;        // Of a recording that was not finished.
    std::optional<Window> window{};  // To which the whole result is limited.
    bool shows_lost_cpu = false;
    bool has_build_ids = false;          // Of its files without symbols.
    std::vector<LocationId> services{};  // The threads that idle by design, ascending.
    double service_seconds = 0;          // Of all of them, idle or not.
    std::vector<std::string> throttled{};
    std::vector<std::string> notes{};
};

struct ClockFacts {
    uint64_t violations = 0;  // In the trace as it is.
    uint64_t remaining = 0;   // After the correction, if any.
    bool was_estimated = false;
    double largest_shift = 0;
    std::optional<double> uncertainty{};
};

// parallel = load_balance x communication
struct Factors {
    double parallel = 1;
    double load_balance = 1;
    double communication = 1;
};

// parallel = load_balance x communication x orchestration
struct DeviceFactors {
    double parallel = 1;
    double load_balance = 1;
    double communication = 1;
    double orchestration = 1;
    double offload = 1;  // The hosts' useful time, as a share of that and their time in runtimes.
};

struct Efficiency {
    // By their names in JSON.
    using Figures = std::vector<std::pair<std::string, double>>;

    Figures figures() const;
    static Efficiency of(const Figures& figures);
    static Efficiency with_all_figures();

    double seconds = 0;  // From the end of MPI_Init to the start of MPI_Finalize.
    Factors overall;
    std::optional<double> serialisation;  // communication = serialisation x transfer
    std::optional<double> transfer;
    std::optional<Factors> mpi;  // overall = mpi x threads, in a program that has both.
    std::optional<Factors> threads;
    std::optional<DeviceFactors> devices;
};

struct Instance {
    double seconds = 0;  // For a collective, of all members.
    LocationId location{};
    CallPathId path{};
    double start = 0;  // Of the location's own wait.
    double end = 0;
};

struct PatternStatistics {
    MetricId metric{};
    uint64_t count = 0;
    double median = 0;
    double maximum = 0;
    std::vector<Instance> worst;  // On different call paths; the worst first.
};

// The turns of the program's main loop.
struct StepFacts {
    uint64_t count = 0;
    double seconds = 0;  // Of all together.
    CallPathId path{};   // An annotated region that is a step, or else a call that ends each.
};

// A metric that a user's SQL has added.
struct UserPattern {
    MetricId metric;
    uint64_t instances;
    MetricId delay_metric = none<MetricId>;  // Its causes, if its instances are waits.
};

struct ComparedRun {
    RunFacts run;
    Efficiency efficiency;
};

struct Result {
    Patterns patterns = Patterns::All;
    RunFacts run;
    ClockFacts clocks;
    Efficiency efficiency;
    std::optional<StepFacts> steps;
    std::optional<double> ideal_network_gain;  // In run time, by a replay.
    profile::Profile profile;
    std::vector<PatternStatistics> statistics;
    std::vector<Finding> findings;    // Largest first.
    std::optional<Finding> shutdown;  // Waiting in MPI_Finalize, kept from crowding out the rest.
    std::vector<trace::Problem> problems;
    Standstill standstill;
    std::vector<UserPattern> user_patterns;
    std::vector<ComparedRun> compared;  // Of a difference: before and after.

    // What shares are shares of: the time of threads and streams, with that in which they idle for
    // want of work, and without pauses of the recording.
    double all_time() const {
        return profile.total("time"_metric) + profile.total("omp_idle_threads"_metric) +
               profile.total("device_late_launch"_metric) +
               profile.total("device_stream_wait"_metric) - run.paused_seconds -
               run.service_seconds;
    }

    // The shutdown comes last, if there is one.
    std::vector<const Finding*> findings_with_shutdown() const {
        std::vector<const Finding*> all;
        all.reserve(findings.size() + 1);
        for (const Finding& finding : findings) {
            all.push_back(&finding);
        }
        if (shutdown) {
            all.push_back(&*shutdown);
        }
        return all;
    }

    // Whether its time is known only from samples.
    bool is_sampled(const trace::Region& region) const {
        return run.samples > 0 && region.paradigm == trace::Paradigm::Sampling;
    }

    // Of the processes, which `run.ranks` counts too.
    uint32_t worker_count() const {
        return static_cast<uint32_t>(
            std::ranges::count_if(profile.locations, [](const profile::Location& location) {
                return location.thread == 0 && location.parent != none<ProcessId>;
            }));
    }

    // Ascending and distinct.
    std::vector<uint32_t> ranks_of(const std::vector<LocationId>& locations) const {
        std::vector<uint32_t> ranks;
        for (const LocationId location : locations) {
            if (ranks.empty() || ranks.back() != profile.locations[location].rank) {
                ranks.push_back(profile.locations[location].rank);
            }
        }
        return ranks;
    }
};

}  // namespace waitscope::analysis
