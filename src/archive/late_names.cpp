#include "archive/late_names.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "symbols/module_symbols.h"
#include "trace/nameless.h"
#include "trace/properties.h"

namespace waitscope::archive {
namespace {

namespace fs = std::filesystem;

struct StrippedFile {
    std::string build_id;
    Path path;
};

// By their names without folders. Regions tell no more than that, so two files of one name are left
// out.
std::map<std::string, StrippedFile, std::less<>> stripped_files(
    const trace::Definitions& definitions) {
    std::map<std::string, StrippedFile, std::less<>> files;
    const auto property = definitions.properties.find(trace::property::stripped_files);
    for (const std::string& line :
         lines_of(property == definitions.properties.end() ? "" : property->second)) {
        const size_t space = line.find(' ');
        const StrippedFile file{line.substr(0, space), line.substr(space + 1)};
        StrippedFile& kept = files.try_emplace(file.path.filename(), file).first->second;
        if (kept.build_id != file.build_id) {
            kept.build_id.clear();
        }
    }
    std::erase_if(files, [](const auto& entry) {
        const std::string& id = entry.second.build_id;
        return id.size() < 4 || id.find_first_not_of("0123456789abcdef") != std::string::npos;
    });
    return files;
}

// A folder may be an unpacked debug package or a build tree, so files count by their content alone.
std::multimap<std::string, Path> files_by_build_id(std::span<const std::string> folders) {
    std::vector<Path> paths;
    for (const std::string& folder : folders) {
        std::error_code error;
        fs::recursive_directory_iterator entry(
            folder, fs::directory_options::skip_permission_denied, error);
        if (error) {
            throw_file_error("look for debug files in", folder, error.value());
        }
        for (; !error && entry != fs::end(entry); entry.increment(error)) {
            paths.push_back(entry->path());
        }
    }
    std::ranges::sort(paths);
    std::multimap<std::string, Path> files;
    for (const Path& path : paths) {
        if (std::string id = symbols::build_id_of(path); !id.empty()) {
            files.emplace(std::move(id), path);
        }
    }
    return files;
}

// From the program's own file, libdw goes on to its debug link, and to debuginfod if the user has
// set DEBUGINFOD_URLS.
std::vector<Path> candidates_for(const StrippedFile& file,
                                 const std::multimap<std::string, Path>& given) {
    std::vector<Path> paths;
    for (auto [entry, end] = given.equal_range(file.build_id); entry != end; ++entry) {
        paths.push_back(entry->second);
    }
    paths.push_back(Path("/usr/lib/debug/.build-id") / file.build_id.substr(0, 2) /
                    (file.build_id.substr(2) + ".debug"));
    paths.push_back(file.path);
    std::erase_if(paths,
                  [&](const Path& path) { return symbols::build_id_of(path) != file.build_id; });
    return paths;
}

void name_functions(std::string_view file_name, const symbols::ModuleSymbols& symbols,
                    trace::Definitions& definitions) {
    for (trace::Region& region : definitions.regions) {
        const auto nameless = trace::nameless_function(region);
        if (!nameless || nameless->file_name != file_name) {
            continue;
        }
        if (const std::optional<symbols::Function> function =
                symbols.function_at(nameless->address)) {
            region.name = function->name;
            region.file = function->source.file;
            region.line = function->source.line;
        }
    }
}

}  // namespace

void name_stripped_functions(trace::Definitions& definitions,
                             std::span<const std::string> debug_folders) {
    const std::multimap<std::string, Path> given = files_by_build_id(debug_folders);
    for (const auto& [name, file] : stripped_files(definitions)) {
        for (const Path& path : candidates_for(file, given)) {
            name_functions(name, symbols::ModuleSymbols(path), definitions);
        }
    }
}

}  // namespace waitscope::archive
