#pragma once

#include <optional>

#include "trace/definitions.h"

// A function without a symbol is named by its file and its address there, as in "pw.x+0x407870".
namespace waitscope::trace {

struct NamelessFunction {
    std::string_view file_name;  // Without its folder.
    uint64_t address;
};

std::string name_of(const NamelessFunction& function);

// The result refers to the region's name.
std::optional<NamelessFunction> nameless_function(const Region& region);

}  // namespace waitscope::trace
