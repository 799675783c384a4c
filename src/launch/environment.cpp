#include "launch/environment.h"

#include <fmt/format.h>
#include <unistd.h>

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
