#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/tables/delays.h"
#include "analysis/vocabulary.h"
#include "profile/cells.h"

// A finding as data. Times are in seconds, and `report` puts it into words.
namespace waitscope::analysis {

enum class FindingKind : uint8_t {
    Imbalance,        // The same ranks or threads have more work all along.
    MovingImbalance,  // Now one has more, and now another.
    SerialSection,    // One works alone.
    Pipeline,         // All do equal work, in turn.
    Dependency,       // The waiters do none of that work, and only need its result.
    Transfer,         // Time in MPI in which nobody is late.
    Runtime,          // The same in OpenMP, Pthreads or a device's runtime.
    CpuContention,
    Lock,
    Device,
    Unexplained,
};

// Its name in JSON.
std::string_view name_of(FindingKind kind);

// Where in the run most of a finding lies.
enum class Timing : uint8_t { Unknown, SetUp, EveryStep, SomeSteps, Growing, End };

std::string_view name_of(Timing timing);

// A change to the program that a replay can try.
enum class Cure : uint8_t {
    None,
    BalanceRanks,
    BalanceThreads,
    UseAllThreads,  // For code outside parallel regions.
    SendInBlocks,
    RemoveLock,
    OverlapWithDevice,
    FreeCores,
};

// One function's part in a finding.
struct Contribution {
    enum class Scope : uint8_t {
        Function,  // From wherever it is called. The path is the costliest of those.
        Callees,   // Many small ones under the path.
        Library,   // All nameless functions of the file that the path's function is in.
    };

    CallPathId path{};
    Scope scope = Scope::Function;
    double seconds = 0;
    CallPathId callee =
        none<CallPathId>;  // In a script: the library's function that has most of it.
};

struct Cause {
    CallPathId path{};                  // That of the largest contribution.
    std::vector<LocationId> locations;  // Ascending; those with a notable share.
    // How much longer one of them spends on that work than one of those that wait. May be negative.
    double extra_seconds = 0;
    double ratio = 0;            // The same as a factor, or 0 if the waiters do none of it.
    bool is_everywhere = false;  // They do more of nearly everything.
    bool is_sampled = false;
};

// Other work, of which the waiters have more, and which balancing the cause alone would lay bare.
struct Obstacle {
    CallPathId path{};
    double extra_seconds = 0;
    double gain_together = 0;  // From balancing both.
};

// Of the calls in which a transfer's time is spent.
struct Traffic {
    double calls = 0;
    double messages = 0;
    double bytes = 0;
    double seconds = 0;  // Without their waits.
};

// Why threads that were ready to run had no core, on the host where that was worst.
struct Contention {
    enum class Reason : uint8_t { Unknown, Pinning, Oversubscription, OtherProcesses };

    Reason reason = Reason::Unknown;
    double seconds = 0;  // Of all threads, without the waits that follow from it.
    std::string host{};
    std::vector<uint32_t> ranks{};  // Those that have these cores.
    std::vector<uint32_t> cores{};
    uint32_t threads = 0;  // That compete for them.
    uint32_t host_cores = 0;
    trace::Launcher launcher = trace::Launcher::Unknown;
};

struct SourcePlace {
    std::string file;
    uint32_t line = 0;
};

// A finding's time by call path and location.
struct Breakdown {
    using Cells = std::vector<profile::Cell>;

    // These three add up to the finding's seconds.
    std::map<MetricId, Cells> waits;  // The share of each pattern that it causes directly.
    Cells further_waits;              // Each counts at the wait that has passed the delay on.
    Cells passed_on;
    Cells own_losses;  // Time in MPI or without a core.

    std::vector<Cells> causes;  // The cost of each contribution, at its causers.

    std::vector<CallPathId> work_paths;  // The cause's functions, ascending.
    Cells work;                          // Every location's time in those, without its waits.
};

// One cause of lost time that matters.
struct Finding {
    FindingKind kind = FindingKind::Unexplained;
    MetricId metric{};  // With `wait_path`, where most of it is waited.
    CallPathId wait_path{};
    std::optional<SourcePlace> wait_place;  // The line that makes that call.
    uint64_t instances = 0;
    uint32_t other_places = 0;
    double seconds = 0;
    double chained_seconds = 0;  // The part of `seconds` that reached others through further waits.
    double passed_on_seconds =
        0;  // The part that idle streams or services passed on to later waits.
    std::vector<LocationId> waiters;
    std::vector<LocationId> waited_for;
    std::optional<Cause> cause;
    std::vector<Contribution> contributions;  // Largest first. They add up to `seconds`.

    Timing timing = Timing::Unknown;
    double growth = 0;  // If it grows: the last third of the steps, against the first.

    Cure cure = Cure::None;
    std::optional<double> gain;  // In run time, by a replay of the cure. Negative for a loss.
    bool is_advised = false;     // The gain is worth having.
    std::optional<Obstacle> obstacle;
    double pipeline_depth = 0;
    std::optional<Traffic> traffic;
    std::optional<Contention> contention;

    // With a timeline: the waits at `wait_path` to which the cause contributed most, in that order.
    std::vector<WaitName> worst_waits;
    std::optional<Breakdown> breakdown;  // Only with a timeline.
};

}  // namespace waitscope::analysis
