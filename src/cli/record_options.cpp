// The options of `record` and `run`.

#include <cmath>
#include <optional>

#include "cli/common.h"
#include "cli/values.h"

namespace waitscope::cli {
namespace {

std::string parse_rate(std::string_view text, uint64_t& rate) {
    const std::optional<double> number = take_number(text, 10'000);
    if (!number || !text.empty() || *number != std::floor(*number)) {
        return "is no whole number from 0 to 10000";
    }
    rate = static_cast<uint64_t>(*number);
    return "";
}

std::string parse_time(std::string_view text, double& seconds) {
    seconds = seconds_in(text).value_or(0);
    return seconds > 0 ? "" : "is no number of seconds above 0, and no time like 500ms, 5m or 1h";
}

void declare_content(Arguments& arguments, launch::RecordOptions& options) {
    record::Settings& settings = options.settings;
    arguments.choice<uint64_t>("--stacks", settings.takes_stacks, {{"on", 1}, {"off", 0}},
                               "Take the call stack at each call and sample");
    arguments.parsed(
        "--sample-rate", "HZ", "Samples in each second of CPU time (default: 250)",
        [&](const std::string& text) { return parse_rate(text, settings.sample_rate); });
    arguments.path("--filter", "FILE", options.filter,
                   "Leave out what a Score-P or VampirTrace filter says");
    arguments.choice<uint64_t>("--throttle", settings.throttles, {{"on", 1}, {"off", 0}},
                               "Stop recording tiny, frequent calls");
    arguments.path("--counters", "LIST", options.counters,
                   "Record PAPI events and resource usage, like PAPI_TOT_CYC,rusage");
    arguments.choice<uint64_t>("--devices", settings.records_devices, {{"on", 1}, {"off", 0}},
                               "Record OpenCL, CUDA and NVTX");
    arguments.flag("--io", settings.records_io, "Record file I/O");
    arguments.flag("--summary", settings.is_summary, "Keep only a profile, of constant size");
}

void declare_limits(Arguments& arguments, launch::RecordOptions& options) {
    arguments.parsed("--window", "FROM:TO", "Record only between these seconds of the run",
                     [&](const std::string& text) {
                         return parse_window(text, options.settings.window_from,
                                             options.settings.window_to);
                     });
    arguments.parsed(
        "--max-size", "SIZE", "Stop recording at this size (default: before the disk is full)",
        [&](const std::string& text) { return parse_size(text, options.settings.max_size); });
    arguments.parsed("--timeout", "TIME", "End the command after this time, like 90, 5m or 1h",
                     [&](const std::string& text) { return parse_time(text, options.timeout); });
    arguments.parsed("--hang-after", "SECONDS",
                     "Print the status when nothing has progressed for this long",
                     [&](const std::string& text) { return parse_time(text, options.hang_after); });
}

}  // namespace

void declare_record_options(Arguments& arguments, launch::RecordOptions& options) {
    arguments.add_variables();
    arguments.path("-o,--output", "DIR", options.output,
                   "Record into DIR (default: a new waitscope-PROGRAM-N)");
    arguments.flag("--force", options.force, "Replace an earlier recording in DIR");
    declare_content(arguments, options);
    declare_limits(arguments, options);
    arguments.flag("--clock-sync", options.settings.syncs_clocks,
                   "Measure the hosts' clock offsets with messages");
    arguments.choice<uint64_t>("--mmap", options.settings.maps_files, {{"on", 1}, {"off", 0}},
                               "Turn off where the file system maps files badly");
    arguments.choice<uint64_t>("--heartbeat", options.settings.has_heartbeat,
                               {{"on", 1}, {"off", 0}},
                               "Turn off if the program must not get one more thread");
    arguments.command(options.command);
}

}  // namespace waitscope::cli
