#pragma once

#include "trace/definitions.h"

namespace waitscope::trace {

// A function of a script, or of a library that is written in Python.
inline bool is_python(const Region& region) {
    return region.paradigm == Paradigm::Sampling &&
           (region.file.ends_with(".py") || region.file.starts_with('<') ||
            region.name == "<module>");
}

// Of a Python function's qualified name: whether a user would call it, or know it from a manual.
inline bool is_public(std::string_view name) {
    const std::string_view own = name.substr(name.rfind('.') + 1);
    return name.find('<') == std::string_view::npos &&
           (!own.starts_with('_') || own.starts_with("__"));
}

inline bool is_import(const Region& region) {
    return region.name == "_find_and_load" && is_python(region);
}

// The recorder gives this role to the functions of a language's own libraries, and in a script to
// those of all libraries.
inline bool is_of_library(const Region& region) {
    return region.paradigm == Paradigm::Sampling && region.role == RegionRole::Wrapper;
}

}  // namespace waitscope::trace
