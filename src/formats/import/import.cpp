#include "formats/import/import.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "formats/import/known_formats.h"
#include "formats/kineto/chrome_trace.h"
#include "formats/nsight/nsight.h"
#include "formats/otf1/otf1.h"
#include "formats/rocpd/rocpd.h"
#include "formats/rocprofv3/rocprofv3.h"

namespace waitscope::formats {
namespace {

namespace fs = std::filesystem;

// A folder has logs and results too, some of which begin like JSON. So only these are looked into.
constexpr std::string_view endings[] = {".otf",  ".sqlite",  ".sqlite3",  ".db",   ".rpd",
                                        ".json", ".json.gz", ".nsys-rep", ".qdrep"};

// Without its ending, if it has one of those.
std::optional<Path> stem_of(const Path& file) {
    const std::string name = file.filename().string();
    for (const std::string_view ending : endings) {
        if (!name.starts_with('.') && lower_case(name).ends_with(ending)) {
            return file.parent_path() / name.substr(0, name.size() - ending.size());
        }
    }
    return std::nullopt;
}

bool is_named_as_json(const Path& file) {
    const std::string name = lower_case(file.filename().string());
    return name.ends_with(".json") || name.ends_with(".json.gz");
}

bool holds(const Path& folder, std::string_view extension) {
    return std::ranges::any_of(entries_of(folder),
                               [&](const Path& entry) { return entry.extension() == extension; });
}

struct Input {
    Path file;
    Recognition recognition;
    bool is_in_folder;
};

// A file that the user names is meant to be a trace, and the reader of JSON says why it is none.
Input input_of(const Path& file, bool is_in_folder) {
    Recognition recognition = recognise(file);
    const bool is_damaged_json = recognition.format == Format::Unknown &&
                                 recognition.refusal.empty() && is_named_as_json(file);
    if (!is_in_folder && (is_damaged_json || recognition.format == Format::OtherJsonList)) {
        recognition.format = Format::Chrome;
    }
    return {file, recognition, is_in_folder};
}

// The forms of one trace follow each other, the preferred one first.
std::vector<Input> files_of(const Path& input) {
    std::error_code error;
    if (!fs::is_directory(input, error)) {
        if (!fs::exists(input, error)) {
            throw_file_error("read", input, error ? error.value() : ENOENT);
        }
        return {input_of(input, false)};
    }
    std::vector<Input> files;
    for (const Path& file : importable_files_in(input)) {
        files.push_back(input_of(file, true));
    }
    std::ranges::stable_sort(files, {}, [](const Input& each) {
        return std::pair(stem_of(each.file), each.recognition.format);
    });
    return files;
}

[[noreturn]] void refuse(const Input& input) {
    const auto& [format, refusal] = input.recognition;
    if (!refusal.empty()) {
        throw Error(refusal);
    }
    if (format == Format::Otf2) {
        throw Error(input.file.string() + " is an OTF2 archive, and needs no import");
    }
    if (format == Format::Chrome) {
        throw Error(input.file.string() + " is JSON, but no trace: it has no \"traceEvents\"");
    }
    std::error_code ignored;
    throw Error(input.file.string() +
                (fs::file_size(input.file, ignored) == 0
                     ? " is empty"
                     : " is neither JSON nor an SQLite database nor an OTF trace"));
}

// Reads the files that have a rank or a few each.
class Collector {
public:
    explicit Collector(Capture& capture) : capture_(capture) {}

    void add(const Path& input, const std::vector<Input>& files) {
        bool has_trace = false;
        for (const Input& file : files) {
            has_trace = add(file) || has_trace;
        }
        const auto unread = std::ranges::find(
            files, Format::NotRead, [](const Input& each) { return each.recognition.format; });
        if (!has_trace && unread != files.end()) {
            refuse(*unread);
        }
        if (!has_trace && holds(input, ".uctl")) {
            throw Error(input.string() +
                        " holds a trace of VampirTrace that is not unified; run `vtunify` on it");
        }
        if (!has_trace) {
            throw Error(
                input.string() +
                " holds no trace that ends in .otf2, .otf, .sqlite, .db, .json or .json.gz");
        }
    }

    void finish() {
        if (!without_gpu_.empty()) {
            const std::string others =
                without_gpu_.size() > 1
                    ? fmt::format(" and {} have", counted(without_gpu_.size() - 1, "other file"))
                    : " has";
            capture_.notes.insert(without_gpu_.front() + others +
                                  " no GPU activity: neither kernels nor copies were traced");
        }
        nsight_.finish();
    }

private:
    // Returns false for a file of a folder that is no trace.
    bool add(const Input& input) {
        const Path stem = fs::weakly_canonical(stem_of(input.file).value_or(input.file));
        if (const auto earlier = read_.find(stem); earlier != read_.end()) {
            note_repetition(input, earlier->second);
            return true;
        }
        const Capture::Totals before = capture_.totals;
        if (!read(input)) {
            pass_over(input);
            return false;
        }
        read_[stem] = input.file;
        if (capture_.totals.kernels + capture_.totals.copies == before.kernels + before.copies) {
            without_gpu_.push_back(input.file.filename());
        }
        return true;
    }

    bool read(const Input& input) {
        switch (input.recognition.format) {
        case Format::Nsight:
            nsight_.read(input.file);
            return true;
        case Format::Rocpd:
            read_rocpd(input.file, capture_);
            return true;
        case Format::Rocprofv3:
            read_rocprofv3(input.file, capture_);
            return true;
        case Format::Chrome:
            return read_chrome_trace(input.file, capture_);
        default:
            return false;
        }
    }

    void note_repetition(const Input& input, const Path& earlier) {
        if (input.recognition.format < Format::NotRead) {
            capture_.notes.insert(fmt::format("{} is left out, as the same trace as {}",
                                              input.file.filename().string(),
                                              earlier.filename().string()));
        }
    }

    // Other programs' databases, like Windows's Thumbs.db, say nothing of the run. An empty one, or
    // one that waitscope cannot read, may be a rank's.
    void pass_over(const Input& input) {
        if (!input.is_in_folder) {
            refuse(input);
        }
        if (input.recognition.format == Format::NotRead) {
            capture_.notes.insert("left out: " + input.recognition.refusal);
        } else if (input.recognition.format == Format::Unknown &&
                   lower_case(input.file.filename().string()) != "thumbs.db" &&
                   input.recognition.refusal.empty()) {
            capture_.problems.add(
                trace::ProblemKind::CorruptFile,
                input.file.filename().string() + " is no trace from its start on");
        }
    }

    Capture& capture_;
    NsightReader nsight_{capture_};
    std::map<Path, Path> read_;  // By their stems.
    std::vector<std::string> without_gpu_;
};

std::optional<Path> otf1_among(const Path& input, const std::vector<Input>& files) {
    std::vector<Path> traces;
    for (const Input& each : files) {
        if (each.recognition.format == Format::Otf1) {
            traces.push_back(each.file);
        }
    }
    if (traces.size() > 1) {
        throw Error(fmt::format("{} holds several traces; name one, like {}", input.string(),
                                traces.front().string()));
    }
    return traces.empty() ? std::nullopt : std::optional(traces.front());
}

std::set<std::string> notes_on_files_beside(const Path& trace, const std::vector<Input>& files) {
    const auto other = std::ranges::find_if(files, [&](const Input& each) {
        return each.file != trace && each.recognition.format < Format::NotRead;
    });
    if (other == files.end()) {
        return {};
    }
    return {fmt::format("only {} is read, and no other file, like {}", trace.string(),
                        other->file.string())};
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
        if (entry->is_regular_file(ignored) && stem_of(entry->path())) {
            files.push_back(entry->path());
        }
    }
    std::sort(files.begin(), files.end());
    return files;
}

bool is_importable(const Path& input) {
    std::error_code ignored;
    if (fs::is_directory(input, ignored)) {
        return !holds(input, ".otf2") &&
               (!importable_files_in(input).empty() || holds(input, ".uctl"));
    }
    if (input.extension() == ".otf2" || !fs::exists(input, ignored)) {
        return false;
    }
    const auto [format, refusal] = recognise(input);
    return format == Format::Unknown ? !refusal.empty() || stem_of(input) : format != Format::Otf2;
}

bool is_otf1(const Path& input) {
    return input.extension() == ".otf" || holds(input, ".otf");
}

Imported import_traces(const std::vector<Path>& inputs, const Path& directory) {
    Capture capture(directory);
    Collector collector(capture);
    for (const Path& input : inputs) {
        const std::vector<Input> files = files_of(input);
        if (const std::optional<Path> trace = otf1_among(input, files)) {
            if (inputs.size() > 1) {
                throw WrongCall(trace->string() + " is a whole run; give it alone");
            }
            return convert_otf1(*trace, directory, notes_on_files_beside(*trace, files));
        }
        collector.add(input, files);
    }
    collector.finish();
    const Capture::Totals& totals = capture.totals;
    const bool is_empty = totals.calls + totals.kernels + totals.copies == 0;
    if (is_empty && !capture.problems.empty()) {
        throw Error(inputs.front().string() +
                    " is no valid trace: " + capture.problems.list().front().message());
    }
    if (is_empty) {
        throw Error(fmt::format("{} has no GPU activity, and no calls on the host either",
                                inputs.front().string()));
    }
    tell_devices_apart(capture);
    align_processes(capture);
    write_capture(capture, directory);
    return {capture.processes.size(),  totals.calls,  totals.kernels,
            totals.kernel_nanoseconds, totals.copies, {capture.notes.begin(), capture.notes.end()},
            capture.problems.list()};
}

}  // namespace waitscope::formats
