// Records programs that have a fault, and then the same with the cure that the first finding names.

#include <fmt/core.h>

#include <fcntl.h>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "workloads.h"

namespace waitscope::bench {
namespace {

constexpr double percent_for_sleep = 3;
constexpr double percent_for_computing = 8;

struct Case {
    std::string name;
    std::string kind;
    Command faulty;
    Command cured;
    double tolerance;  // In percent.
};

// Sleeping ranks and threads need no cores, so there are more of them.
Case fault_of(const std::string& program, const std::string& fault, bool computes,
              const std::string& kind) {
    const std::string count = computes ? "2" : "4";
    Command command{"env", "OMP_NUM_THREADS=" + count, "OMP_WAIT_POLICY=passive"};
    if (program == "mpi") {
        command = {MPIRUN, "--oversubscribe", "-n", count};
    }
    const std::string work = computes ? "compute" : "sleep";
    command = command + Command{fmt::format("{}/{}_faults", FAULTS, program), fault, work};
    return {fmt::format("{} {}, {}", program, fault, work), kind, command,
            command + Command{"cured"}, computes ? percent_for_computing : percent_for_sleep};
}

std::vector<Case> all_cases() {
    std::vector<Case> cases;
    for (const bool computes : {false, true}) {
        for (const auto& [program, fault, kind] :
             {std::tuple("mpi", "imbalance", "imbalance"),
              std::tuple("mpi", "moving", "moving_imbalance"),
              std::tuple("mpi", "serial", "serial_section"),
              std::tuple("mpi", "pipeline", "pipeline"), std::tuple("mpi", "ring", "imbalance"),
              std::tuple("mpi", "offset", "imbalance"), std::tuple("thread", "loop", "imbalance"),
              std::tuple("thread", "serial", "serial_section"),
              std::tuple("thread", "critical", "lock"), std::tuple("thread", "mutex", "lock"),
              std::tuple("thread", "barrier", "imbalance"),
              std::tuple("opencl", "in_turn", "device")}) {
            cases.push_back(fault_of(program, fault, computes, kind));
        }
    }
    const Command even{FAULTS "/mpi_faults", "even", "compute"};
    cases.push_back(
        {"mpi on one core, compute", "cpu_contention",
         Command{MPIRUN, "-n", "2", "--bind-to", "none", "taskset", "-c", "0"} + even,
         Command{MPIRUN, "-n", "2", "--map-by", "slot:PE=1", "--bind-to", "core"} + even,
         percent_for_computing});
    const Command lammps{MPIRUN, "-n",         "2",    "lmp",   "-log", "none",
                         "-in",  LAMMPS_INPUT, "-var", "steps", "200"};
    cases.push_back({"LAMMPS with its balancer", "imbalance", lammps,
                     lammps + Command{"-var", "balanced", "1"}, percent_for_computing});
    return cases;
}

// The programs time their own loops, since the length of MPI_Init varies by more than the
// tolerance.
double record(const Command& command, const Path& scratch) {
    const std::string label = "Loop time of ";
    const std::string output =
        run(Command{WAITSCOPE, "record", "--force", "-o", "trace", "--"} + command, scratch).output;
    return std::stod(output.substr(output.find(label) + label.size()));
}

// A machine's speed drifts, so each prediction is held against the run that follows it.
void measure(const Case& fault, const Path& scratch, Scorecard& scorecard) {
    constexpr int rounds = 3;
    std::vector<double> errors;
    int wrong_kinds = 0;
    std::string detail;
    for (int round = 0; round < rounds; ++round) {
        const double before = record(fault.faulty, scratch);
        run({WAITSCOPE, "analyze", "trace", "--json", "result.json"}, scratch);
        const nlohmann::json finding = nlohmann::json::parse(
            File(scratch / "result.json", O_RDONLY).read_all())["findings"][0];
        const bool has_gain = finding.is_object() && finding["gain_seconds"].is_number();
        const double predicted = before - (has_gain ? finding["gain_seconds"].get<double>() : 0);
        const double after = record(fault.cured, scratch);
        wrong_kinds += has_gain && finding["kind"] == fault.kind ? 0 : 1;
        errors.push_back(100 * (predicted / after - 1));
        detail =
            fmt::format("{:.2f} s; predicted {:.2f} s, took {:.2f} s", before, predicted, after);
    }
    scorecard.at_most(fault.name + ": % off", std::abs(median(errors)), fault.tolerance,
                      "last: " + detail);
    scorecard.at_most(fault.name + ": wrong kinds", wrong_kinds, 0, fault.kind);
}

}  // namespace

void benchmark_predictions(const Path& scratch, Scorecard& scorecard) {
    for (const Case& fault : all_cases()) {
        measure(fault, scratch, scorecard);
    }
}

}  // namespace waitscope::bench
