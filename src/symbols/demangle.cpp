#include "symbols/demangle.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace waitscope::symbols {
namespace {

constexpr std::string_view outlined = "._omp_fn.";

bool may_be_fortran(std::string_view file) {
    const size_t dot = file.rfind('.');
    return file.empty() ||
           (dot != std::string_view::npos && file.substr(dot + 1, 1).find_first_of("fF") == 0);
}

std::string demangle_fortran(std::string name) {
    constexpr std::string_view gnu = "_MOD_";
    constexpr std::string_view intel = "_mp_";
    if (const size_t split = name.find(gnu); name.starts_with("__") && split != std::string::npos) {
        return name.replace(split, gnu.size(), "::").substr(2);
    }
    const bool is_lower_case =
        std::none_of(name.begin(), name.end(), [](char c) { return c >= 'A' && c <= 'Z'; });
    if (is_lower_case && name.size() > 1 && name.front() != '_' && name.ends_with('_') &&
        !name.ends_with("__")) {
        name.pop_back();
        if (const size_t split = name.find(intel); split != std::string::npos) {
            name.replace(split, intel.size(), "::");
        }
    }
    return name;
}

}  // namespace

std::string_view without_clone_suffix(std::string_view symbol) {
    symbol = symbol.substr(0, symbol.find('@'));
    const size_t kept = symbol.find(outlined);
    return symbol.starts_with('.')
               ? symbol
               : symbol.substr(
                     0,
                     symbol.find('.', kept == std::string_view::npos ? 0 : kept + outlined.size()));
}

std::string demangle(std::string_view symbol, std::string_view file) {
    symbol = without_clone_suffix(symbol);
    const std::string name(symbol.starts_with('.') ? symbol : symbol.substr(0, symbol.find('.')));
    const std::string suffix(symbol.substr(name.size()));
    if (name.starts_with("_Z")) {
        const std::unique_ptr<char, decltype(&std::free)> text(
            abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
        return (text ? text.get() : name) + suffix;
    }
    return (may_be_fortran(file) ? demangle_fortran(name) : name) + suffix;
}

}  // namespace waitscope::symbols
