#include <fmt/core.h>

#include <algorithm>

#include "workloads.h"

namespace waitscope::bench {
namespace {

namespace fs = std::filesystem;

Run run_and_clean_up(const Command& command, const Path& scratch) {
    const Path folder = scratch / "recorded";
    fs::create_directory(folder);
    Run result = run(command, folder);
    fs::remove_all(folder);
    return result;
}

// The programs time themselves, which leaves their start and end out.
struct Figure {
    Command command;
    std::string label;  // What comes before the number in its output.
};

std::vector<double> medians_of(const std::vector<Figure>& figures, const Path& scratch,
                               int rounds) {
    std::vector<std::vector<double>> values(figures.size());
    for (int round = 0; round < rounds; ++round) {
        for (size_t index = 0; index < figures.size(); ++index) {
            const auto& [command, label] = figures[index];
            const std::string output = run_and_clean_up(command, scratch).output;
            values[index].push_back(std::stod(output.substr(output.find(label) + label.size())));
        }
    }
    std::vector<double> medians(values.size());
    std::transform(values.begin(), values.end(), medians.begin(), median);
    return medians;
}

// A round trip has four calls on its path; with a message to oneself, two.
void compare_with_eztrace(const Path& scratch, Scorecard& scorecard, const std::string& mode,
                          int calls) {
    const std::string label = "round trip ";
    const Command launched{MPIRUN, "-n", "2", PING_PONG, mode};
    const std::vector<double> times =
        medians_of({{launched, label},
                    {{MPIRUN, "-n", "2", "eztrace", "-t", "openmpi", PING_PONG, mode}, label},
                    {Command{WAITSCOPE, "record", "--stacks", "off", "--"} + launched, label},
                    {Command{WAITSCOPE, "record", "--"} + launched, label}},
                   scratch, 9);
    const auto added = [&](size_t index) { return (times[index] - times[0]) / calls; };
    for (const size_t index : {2, 3}) {
        scorecard.at_most(
            fmt::format("MPI call ({}, stacks {}) / EZTrace's", mode, index == 2 ? "off" : "on"),
            added(index) / added(1), index == 2 ? 0.5 : 1,
            fmt::format("{:.0f} ns / {:.0f} ns, on {:.0f} ns", added(index), added(1),
                        times[0] / calls));
    }
}

void compare_non_blocking_calls(const Path& scratch, Scorecard& scorecard) {
    constexpr double calls_per_step = 5.1;
    const std::string label = "step ";
    const Command launched{MPIRUN, "-n", "2", HALO};
    const std::vector<double> times =
        medians_of({{launched, label},
                    {{MPIRUN, "-n", "2", "eztrace", "-t", "openmpi", HALO}, label},
                    {Command{WAITSCOPE, "record", "--"} + launched, label}},
                   scratch, 15);
    const auto added = [&](size_t index) { return (times[index] - times[0]) / calls_per_step; };
    scorecard.at_most("MPI call (halo, stacks on) / EZTrace's", added(2) / added(1), 0.5,
                      fmt::format("{:.0f} ns / {:.0f} ns, on {:.0f} ns", added(2), added(1),
                                  times[0] / calls_per_step));
}

void measure_function_events(const Path& scratch, Scorecard& scorecard) {
    const Command recorded{WAITSCOPE, "record", "--throttle", "off", "--", CALLS};
    const std::vector<double> times =
        medians_of({{{CALLS}, "event "},
                    {{CALLS}, "clock "},
                    {recorded, "event "},
                    {{"uftrace", "record", "--no-libcall", CALLS}, "event "}},
                   scratch, 9);
    const double ours = times[2] - times[0];
    const double theirs = times[3] - times[0];
    scorecard.at_most("function event / clock read", ours / times[1], 2,
                      fmt::format("{:.1f} ns / {:.1f} ns", ours, times[1]));
    scorecard.at_most("function event / uftrace's", ours / theirs, 1,
                      fmt::format("{:.1f} ns / {:.1f} ns", ours, theirs));
}

// waitscope's own process would hide the program's peak, so the program reads its own.
void measure_memory(const Path& scratch, Scorecard& scorecard) {
    const Command program{CALLS, "20000000"};
    const std::vector<double> peaks =
        medians_of({{program, "peak "},
                    {Command{WAITSCOPE, "record", "--throttle", "off", "--"} + program, "peak "}},
                   scratch, 1);
    scorecard.at_most("MiB added to a thread with 40M events", (peaks[1] - peaks[0]) / 1024, 4, "");
}

void measure_lammps(const Path& scratch, Scorecard& scorecard) {
    const std::string label = "Loop time of ";
    const Command lammps{MPIRUN, "-n",    "2",   "lmp", "-log",      "none",
                         "-var", "steps", "200", "-in", LAMMPS_INPUT};
    const std::vector<double> times = medians_of(
        {{lammps, label}, {Command{WAITSCOPE, "record", "--"} + lammps, label}}, scratch, 15);
    scorecard.at_most("LAMMPS: time / unrecorded", times[1] / times[0], 1.02,
                      fmt::format("{:.3f} s / {:.3f} s", times[1], times[0]));
}

void measure_slowdown(const Path& scratch, Scorecard& scorecard, const std::string& name,
                      const Command& command, int rounds) {
    const std::string label = "seconds ";
    const std::vector<double> times = medians_of(
        {{command, label}, {Command{WAITSCOPE, "record", "--"} + command, label}}, scratch, rounds);
    scorecard.at_most(name + ": time / unrecorded", times[1] / times[0], 1.03,
                      fmt::format("{:.3f} s / {:.3f} s", times[1], times[0]));
}

// Debian's Python has mpi4py, and conda-forge's has PyTorch.
void measure_python(const Path& scratch, Scorecard& scorecard) {
    const Command script{"/usr/bin/python3", PYTHON_COSTS};
    const Command recorded = Command{WAITSCOPE, "record", "--"} + script;
    measure_slowdown(scratch, scorecard, "Python loop", script + Command{"loop"}, 15);
    const std::vector<double> calls = medians_of({{script + Command{"calls"}, "nanoseconds "},
                                                  {recorded + Command{"calls"}, "nanoseconds "}},
                                                 scratch, 5);
    scorecard.at_most("ns added to an mpi4py call, 20 frames deep", calls[1] - calls[0], 1000,
                      fmt::format("on {:.0f} ns", calls[0]));
    const std::vector<double> peaks = medians_of(
        {{script + Command{"functions"}, "peak "}, {recorded + Command{"functions"}, "peak "}},
        scratch, 1);
    scorecard.at_most("MiB added with 300,000 new Python functions", (peaks[1] - peaks[0]) / 1024,
                      8, "");
    if (!fs::exists(TORCHRUN)) {
        fmt::print("DDP is not measured, since ./dev pythons has not installed PyTorch\n");
        return;
    }
    measure_slowdown(scratch, scorecard, "DDP's steps",
                     {TORCHRUN, "--nproc-per-node", "2", PYTHON_COSTS, "training"}, 9);
}

}  // namespace

void benchmark_recording(const Path& scratch, Scorecard& scorecard) {
    compare_with_eztrace(scratch, scorecard, "pair", 4);
    compare_with_eztrace(scratch, scorecard, "self", 2);
    compare_non_blocking_calls(scratch, scorecard);
    measure_function_events(scratch, scorecard);
    measure_memory(scratch, scorecard);
    measure_lammps(scratch, scorecard);
    measure_python(scratch, scorecard);
}

}  // namespace waitscope::bench
