// The options of `record` and `run`.

#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include "cli/common.h"

namespace waitscope::cli {
namespace {

// A number from 0 to `largest`. What follows it is left in `text`.
std::optional<double> take_number(std::string_view& text, double largest) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(end - text.data());
    return error == std::errc() && number >= 0 && number <= largest ? std::optional(number)
                                                                    : std::nullopt;
}

std::optional<double> seconds_in(std::string_view text) {
    const std::optional<double> number = take_number(text, 1e9);
    return text.empty() || text == "s" ? number : std::nullopt;
}

std::string parse_window(std::string_view text, record::Settings& settings) {
    const size_t colon = text.find(':');
    const std::string_view to_text = text.substr(colon + 1);
    const std::optional<double> from = colon == 0 ? 0 : seconds_in(text.substr(0, colon));
    const std::optional<double> to = to_text.empty() ? INFINITY : seconds_in(to_text);
    if (colon == std::string_view::npos || !from || !to || *to <= *from) {
        return "is no span of seconds, like 10:20, 10: or :20";
    }
    settings.window_from = static_cast<uint64_t>(*from * 1e9);
    settings.window_to = to_text.empty() ? UINT64_MAX : static_cast<uint64_t>(*to * 1e9);
    return "";
}

std::string parse_size(std::string_view text, uint64_t& bytes) {
    const double number = take_number(text, 1e18).value_or(0);
    while (text.starts_with(' ')) {
        text.remove_prefix(1);
    }
    const size_t power =
        text.empty()
            ? 0
            : std::string_view("KMGT").find(static_cast<char>(std::toupper(text.front()))) + 1;
    text.remove_prefix(power > 0 ? 1 : 0);
    const double size = std::ldexp(number, static_cast<int>(10 * power));
    if (size < 1 || size > 1e18 || !(text.empty() || text == "B" || text == "b" || text == "iB")) {
        return "is no size, like 500M or 2G";
    }
    bytes = static_cast<uint64_t>(size);
    return "";
}

std::string parse_rate(std::string_view text, uint64_t& rate) {
    const std::optional<double> number = take_number(text, 10'000);
    if (!number || !text.empty() || *number != std::floor(*number)) {
        return "is no whole number from 0 to 10000";
    }
    rate = static_cast<uint64_t>(*number);
    return "";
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
                     [&](const std::string& text) { return parse_window(text, options.settings); });
    arguments.parsed(
        "--max-size", "SIZE", "Stop recording at this size (default: before the disk is full)",
        [&](const std::string& text) { return parse_size(text, options.settings.max_size); });
    arguments.parsed("--timeout", "SECONDS", "End the command after this time",
                     [&](const std::string& text) {
                         options.timeout = seconds_in(text).value_or(0);
                         return options.timeout > 0 ? "" : "is no number of seconds above 0";
                     });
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
    arguments.command(options.command);
}

}  // namespace waitscope::cli
