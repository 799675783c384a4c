#include "report/phrases.h"
#include "base/text.h"
#include "trace/nameless.h"
#include "trace/python.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace waitscope::report {
namespace {

// Two significant digits, or all of the whole ones.
std::string rounded(double value) {
    return fmt::format("{:.{}f}", value, std::abs(value) < 9.95 ? 1 : 0);
}

std::string without_brackets(std::string_view name, char open, char close, std::string_view mark) {
    std::string result;
    int depth = 0;
    for (const char letter : name) {
        if (letter == open) {
            result += depth++ == 0 ? mark : "";
        } else if (letter == close && depth > 0) {
            --depth;
        } else if (depth == 0) {
            result += letter;
        }
    }
    return depth == 0 ? result : std::string(name);
}

size_t character_start(std::string_view text, size_t position) {
    while (position > 0 && (static_cast<unsigned char>(text[position]) & 0xc0) == 0x80) {
        --position;
    }
    return position;
}

// The construct that a compiler has made a function of says more than that function's name.
profile::CallPathId past_outlined(const profile::Profile& profile, profile::CallPathId path) {
    const auto is_outlined = [&] {
        const trace::Region& region = profile.region_of(path);
        return region.paradigm == trace::Paradigm::Sampling &&
               (region.name.find("._omp_fn.") != std::string::npos ||
                region.name.find(".omp_") != std::string::npos);
    };
    while (is_outlined() && profile.paths[path].parent != none<profile::CallPathId>) {
        path = profile.paths[path].parent;
    }
    return path;
}

// Between a script's function and what it calls, only the library's outermost function is shown.
// Where no function of the script is above, only native ones are left out.
profile::CallPathId past_library(const profile::Profile& profile, profile::CallPathId path) {
    profile::CallPathId innermost = none<profile::CallPathId>;
    profile::CallPathId outermost = none<profile::CallPathId>;
    profile::CallPathId frame = path;
    for (; frame != none<profile::CallPathId> && trace::is_of_library(profile.region_of(frame));
         frame = profile.paths[frame].parent) {
        const trace::Region& region = profile.region_of(frame);
        if (trace::is_python(region) && trace::is_public(region.name)) {
            innermost = innermost == none<profile::CallPathId> ? frame : innermost;
            outermost = frame;
        }
    }
    if (frame != none<profile::CallPathId> && trace::is_python(profile.region_of(frame))) {
        return outermost != none<profile::CallPathId> ? outermost : frame;
    }
    return innermost != none<profile::CallPathId> ? innermost : path;
}

// The function that the first lambda is written in, by the names of GCC and of CUDA.
std::string_view function_of_lambda(std::string_view name) {
    const size_t lambda = std::min(name.find("::{lambda"), name.find("::[lambda"));
    if (lambda == std::string_view::npos) {
        return "";
    }
    std::string_view scope = name.substr(0, lambda);
    scope.remove_suffix(scope.ends_with(" const") ? std::string_view(" const").size() : 0);
    return scope.substr(scope.find_last_of(" ,:<>") + 1);
}

// All kernels of Kokkos and its like are one template, and differ only in their lambdas.
std::string without_template_arguments(const std::string& name) {
    std::string result = without_brackets(name, '<', '>', "<>");
    if (const size_t arguments = result.find("<>");
        arguments != std::string::npos && !contains(result, "lambda")) {
        result.insert(arguments + 1, function_of_lambda(name));
    }
    return result;
}

}  // namespace

std::string duration_phrase(double seconds) {
    struct Scale {
        double from;
        double unit;
        const char* symbol;
    };
    constexpr std::array scales{Scale{36000, 3600, "h"}, Scale{0.9995, 1, "s"},
                                Scale{0.9995e-3, 1e-3, "ms"}, Scale{0.9995e-6, 1e-6, "us"}};
    for (const Scale& scale : scales) {
        if (std::abs(seconds) >= scale.from) {
            return fmt::format("{} {}", rounded(seconds / scale.unit), scale.symbol);
        }
    }
    return seconds == 0 ? "0 s" : fmt::format("{:.0f} ns", seconds * 1e9);
}

std::string percent_phrase(double fraction) {
    if (fraction < 0.001) {
        return fraction > 0 ? "<0.1%" : "0%";
    }
    return rounded(100 * fraction) + "%";
}

std::string ratio_phrase(double ratio) {
    return ratio < 1.25 ? fmt::format("{:.2f}", ratio) : rounded(ratio);
}

std::string bytes_phrase(double bytes) {
    if (bytes < 1024) {
        return counted(std::llround(bytes), "byte");
    }
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit + 1 < units.size(); bytes /= 1024) {
        ++unit;
    }
    return fmt::format("{} {}", rounded(bytes), units[unit]);
}

std::string short_name(std::string_view name) {
    constexpr size_t longest = 48;
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    std::string result(name);
    if (const size_t hidden = result.find(anonymous); hidden != std::string::npos) {
        result.erase(hidden, anonymous.size());
    }
    if (!result.starts_with('(') && !result.substr(0, result.find('(')).ends_with(' ')) {
        result = without_brackets(result, '(', ')', "");
        if (constexpr std::string_view qualifier = " const"; result.ends_with(qualifier)) {
            result.resize(result.size() - qualifier.size());
        }
    }
    if (name.size() > longest && !name.starts_with('<')) {
        result = without_template_arguments(result);
    }
    if (result.size() > longest) {
        const size_t head = character_start(result, longest / 3);
        const size_t tail = character_start(result, result.size() - (longest - head - 3));
        result = result.substr(0, head) + "..." + result.substr(tail);
    }
    return result.empty() ? "(unnamed)" : result;
}

std::string path_phrase(const profile::Profile& profile, profile::CallPathId path, size_t columns) {
    const auto name_of = [&](profile::CallPathId frame) {
        const trace::Region& region = profile.region_of(frame);
        const auto nameless = trace::nameless_function(region);
        return short_name(nameless ? nameless->file_name : region.name);
    };
    path = past_outlined(profile, path);
    std::string phrase = name_of(path);
    while (profile.paths[path].parent != none<profile::CallPathId>) {
        const profile::CallPathId callee = std::exchange(
            path, past_library(profile, past_outlined(profile, profile.paths[path].parent)));
        if (trace::nameless_function(profile.region_of(callee)) &&
            name_of(path) == name_of(callee)) {
            continue;
        }
        const std::string caller = " <- " + name_of(path);
        const bool has_caller = phrase.find(" <- ") != std::string::npos;
        const bool is_program = profile.paths[path].parent == none<profile::CallPathId> &&
                                profile.region_of(path).role == trace::RegionRole::Artificial;
        if (has_caller && (is_program || phrase.size() + caller.size() > columns)) {
            break;
        }
        phrase += caller;
    }
    return phrase;
}

}  // namespace waitscope::report
