#include "formats/import/import.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "formats/kineto/chrome_trace.h"
#include "formats/rocpd/rocpd.h"

namespace waitscope::formats {
namespace {

namespace fs = std::filesystem;

// Empty for a pipe, whose bytes can be read only once.
std::string start_of(const Path& file) {
    std::error_code ignored;
    std::string start(fs::is_regular_file(file, ignored) ? 64 : 0, '\0');
    if (!start.empty()) {
        start.resize(File(file, O_RDONLY)
                         .read_at(0, {reinterpret_cast<uint8_t*>(start.data()), start.size()}));
    }
    return start;
}

bool is_database(std::string_view start) {
    return start.starts_with("SQLite format 3");
}

bool has_fitting_name(const Path& file) {
    const std::string name = lower_case(file.filename().string());
    return !name.starts_with('.') && (name.ends_with(".json") || name.ends_with(".json.gz") ||
                                      name.ends_with(".db") || name.ends_with(".rpd"));
}

bool holds_archive(const Path& folder) {
    std::error_code ignored;
    return std::any_of(fs::directory_iterator(folder, ignored), {},
                       [](const auto& entry) { return entry.path().extension() == ".otf2"; });
}

// Returns false for JSON that is no trace.
bool read_file(const Path& file, Capture& capture) {
    const Capture::Totals before = capture.totals;
    if (is_database(start_of(file)) || file.extension() == ".db") {
        read_rocpd(file, capture);
    } else if (!read_chrome_trace(file, capture)) {
        return false;
    }
    if (capture.totals.kernels + capture.totals.copies == before.kernels + before.copies) {
        capture.notes.insert(file.filename().string() +
                             " has no GPU activity: neither kernels nor copies were traced");
    }
    return true;
}

void read_input(const Path& input, Capture& capture) {
    std::error_code ignored;
    if (!fs::is_directory(input, ignored)) {
        if (!read_file(input, capture)) {
            throw Error(input.string() + " is JSON, but no trace: it has no \"traceEvents\"");
        }
        return;
    }
    bool has_trace = false;
    for (const Path& file : importable_files_in(input)) {
        has_trace = read_file(file, capture) || has_trace;
    }
    if (!has_trace) {
        throw Error(input.string() + " holds no trace that ends in .otf2, .json, .json.gz or .db");
    }
}

}  // namespace

// rocprofv3 makes a folder for each host.
std::vector<Path> importable_files_in(const Path& folder) {
    std::vector<Path> files;
    std::error_code ignored;
    for (fs::recursive_directory_iterator entry(folder, ignored), end; entry != end;
         entry.increment(ignored)) {
        if (entry.depth() > 0) {
            entry.disable_recursion_pending();
        }
        if (entry->is_regular_file(ignored) && has_fitting_name(entry->path())) {
            files.push_back(entry->path());
        }
    }
    std::sort(files.begin(), files.end());
    return files;
}

bool is_importable(const Path& input) {
    std::error_code ignored;
    if (fs::is_directory(input, ignored)) {
        return !holds_archive(input) && !importable_files_in(input).empty();
    }
    if (input.extension() == ".otf2" || !fs::exists(input, ignored)) {
        return false;
    }
    const std::string start = start_of(input);
    const size_t first = start.find_first_not_of(" \t\r\n\xef\xbb\xbf");
    return has_fitting_name(input) || is_database(start) || start.starts_with("\x1f\x8b") ||
           (first != std::string::npos && (start[first] == '{' || start[first] == '['));
}

Imported import_traces(const std::vector<Path>& inputs, const Path& directory) {
    Capture capture(directory);
    for (const Path& input : inputs) {
        read_input(input, capture);
    }
    const Capture::Totals& totals = capture.totals;
    if (totals.calls + totals.kernels + totals.copies == 0) {
        throw Error(fmt::format("{} has no GPU activity, and no calls on the host either",
                                inputs.front().string()));
    }
    tell_devices_apart(capture);
    align_processes(capture);
    write_capture(capture, directory);
    return {capture.processes.size(),  totals.calls,  totals.kernels,
            totals.kernel_nanoseconds, totals.copies, {capture.notes.begin(), capture.notes.end()}};
}

}  // namespace waitscope::formats
