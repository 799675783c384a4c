#include "cli/output_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "base/error.h"
#include "formats/import/import.h"
#include "formats/otf1/otf1.h"
#include "otf2/anchor.h"

namespace waitscope::cli {
namespace {

namespace fs = std::filesystem;

bool is_part_of(const otf2::ArchivePaths& archive, const Path& file) {
    const auto is_it = [&](const Path& part) { return true_path(part) == file; };
    const bool is_of_a_location = file.extension() == ".evt" || file.extension() == ".def";
    return is_it(archive.anchor) || is_it(archive.global_definitions()) ||
           is_it(archive.markers()) ||
           (is_of_a_location && true_path(archive.folder()) == file.parent_path());
}

// An earlier result may well lie among a folder's traces.
bool is_result(const Path& file) {
    std::string start;
    char letter = 0;
    for (std::ifstream text(file); start.size() < 10 && text >> letter;) {
        start += letter;
    }
    return start == "{\"format\":";
}

bool belongs_to(const Path& input, const Path& file) {
    std::error_code ignored;
    if (formats::is_otf1(input) && formats::is_part_of_otf1(file)) {
        return true;
    }
    if (!fs::is_directory(input, ignored)) {
        return true_path(input) == file ||
               (input.extension() == ".otf2" && is_part_of({input}, file));
    }
    if (formats::is_importable(input)) {
        return !is_result(file) &&
               std::ranges::any_of(formats::importable_files_in(input),
                                   [&](const Path& trace) { return true_path(trace) == file; });
    }
    return std::ranges::any_of(entries_of(input), [&](const Path& entry) {
        return entry.extension() == ".otf2" && is_part_of({entry}, file);
    });
}

}  // namespace

Path true_path(const Path& path) {
    std::error_code error;
    const Path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : resolved;
}

void require_spared(std::span<const std::string> inputs, const std::string& output) {
    std::error_code ignored;
    if (output == "-" || !fs::is_regular_file(output, ignored)) {
        return;
    }
    for (const std::string& input : inputs) {
        if (belongs_to(input, true_path(output))) {
            throw WrongCall(fmt::format("writing {} would destroy the input {}", output, input));
        }
    }
}

}  // namespace waitscope::cli
