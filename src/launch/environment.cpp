#include "launch/environment.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdlib>

#include "launch/features.h"

namespace waitscope::launch {
namespace {

namespace fs = std::filesystem;

void prepend(Variables& variables, const char* name, const std::string& value) {
    const std::string old = variable(name);
    variables[name] = old.empty() ? value : value + ":" + old;
}

std::string settings_text(::waitscope::record::Settings settings) {
    const auto now = static_cast<uint64_t>(
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
    settings.window_from += settings.window_from > 0 ? now : 0;
    settings.window_to += settings.window_to < UINT64_MAX ? now : 0;
    return fmt::format("{},",
                       fmt::join(std::bit_cast<::waitscope::record::SettingWords>(settings), ","));
}

bool is_open_mpi_launcher(const Path& executable) {
    std::error_code ignored;
    const Path file = fs::canonical(executable, ignored);
    const bool is_version_5 =
        file.filename() == "mpirun" && fs::exists(file.parent_path() / "ompi_info", ignored);
    return file.filename() == "orterun" || is_version_5;
}

}  // namespace

Variables recording_variables(const Path& recorder, const Path& folder,
                              const RecordOptions& options) {
    namespace names = ::waitscope::record;
    Variables changed;
    changed[names::folder_variable] = fs::absolute(folder);
    changed[names::settings_variable] = settings_text(options.settings);
    if (!options.filter.empty()) {
        changed[names::filter_variable] = fs::absolute(options.filter);
    }
    if (!options.counters.empty()) {
        changed[names::counters_variable] = options.counters;
    }
    if (recorder.string().find(' ') == std::string::npos) {
        prepend(changed, "LD_PRELOAD", recorder);
    } else {
        // A space ends a name in LD_PRELOAD, but not in the search path.
        prepend(changed, "LD_PRELOAD", recorder.filename());
        prepend(changed, "LD_LIBRARY_PATH", recorder.parent_path());
    }
    const bool records_cuda =
        *features::cupti_library != 0 && options.settings.records_devices != 0;
    // Another profiler that the user has asked for keeps its place.
    for (const char* hook : {"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"}) {
        if (records_cuda && variable(hook).empty()) {
            changed[hook] = recorder;
        }
    }
    // A program built with AddressSanitizer would refuse to start behind a preloaded library.
    prepend(changed, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return changed;
}

// It refuses a launch that uses both -x and its list of variables. An -x holds for one program.
void pass_to_other_hosts(const Path& executable, Command& command, Variables& variables) {
    constexpr const char* list_name = "OMPI_MCA_mca_base_env_list";
    const auto mentions_list = [](const std::string& word) { return word == "mca_base_env_list"; };
    if (!is_open_mpi_launcher(executable) ||
        std::any_of(command.begin(), command.end(), mentions_list)) {
        return;
    }
    std::string list = variable(list_name);
    Command exports;
    for (const auto& entry : variables) {
        list += ";" + entry.first;
        exports.insert(exports.end(), {"-x", entry.first});
    }
    if (!variable(list_name).empty()) {
        variables[list_name] = list;
        return;
    }
    for (size_t index = command.size(); index > 0; --index) {
        if (index == 1 || command[index - 1] == ":") {
            command.insert(command.begin() + static_cast<ptrdiff_t>(index), exports.begin(),
                           exports.end());
        }
    }
}

std::vector<std::string> environment_with(const Variables& changed) {
    std::vector<std::string> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry;
        if (!changed.contains(text.substr(0, text.find('=')))) {
            environment.push_back(text);
        }
    }
    for (const auto& [name, value] : changed) {
        environment.push_back(fmt::format("{}={}", name, value));
    }
    return environment;
}

}  // namespace waitscope::launch
