#include <fmt/core.h>

#include "workloads.h"

namespace waitscope::bench {
namespace {

namespace fs = std::filesystem;

double round_trip_nanoseconds(const Command& command, const Path& scratch) {
    const Path folder = scratch / "ping-pong";
    fs::create_directory(folder);
    const std::string output = run(command, folder).output;
    fs::remove_all(folder);
    constexpr std::string_view label = "round trip ";
    return std::stod(output.substr(output.find(label) + label.size()));
}

// A round trip has four calls on its path; with a message to oneself, two.
void compare_with_eztrace(const Path& scratch, Scorecard& scorecard, const std::string& mode,
                          int calls) {
    const std::vector<Command> commands{
        {MPIRUN, "-n", "2", PING_PONG, mode},
        {WAITSCOPE, "record", "--", MPIRUN, "-n", "2", PING_PONG, mode},
        {MPIRUN, "-n", "2", "eztrace", "-t", "openmpi", PING_PONG, mode}};
    std::vector<std::vector<double>> times(commands.size());
    for (int round = 0; round < 9; ++round) {
        for (size_t index = 0; index < commands.size(); ++index) {
            times[index].push_back(round_trip_nanoseconds(commands[index], scratch));
        }
    }
    const double plain = median(times[0]) / calls;
    const double ours = median(times[1]) / calls - plain;
    const double theirs = median(times[2]) / calls - plain;
    scorecard.at_most(fmt::format("ping-pong ({}): added time / EZTrace's", mode), ours / theirs,
                      0.5, fmt::format("{:.0f} ns / {:.0f} ns, on {:.0f} ns", ours, theirs, plain));
}

}  // namespace

void benchmark_recording(const Path& scratch, Scorecard& scorecard) {
    compare_with_eztrace(scratch, scorecard, "pair", 4);
    compare_with_eztrace(scratch, scorecard, "self", 2);
}

}  // namespace waitscope::bench
