#include "trace/nameless.h"

#include <fmt/core.h>

#include <charconv>

namespace waitscope::trace {

std::string name_of(const NamelessFunction& function) {
    return fmt::format("{}+{:#x}", function.file_name, function.address);
}

std::optional<NamelessFunction> nameless_function(const Region& region) {
    constexpr std::string_view mark = "+0x";
    const std::string_view name = region.name;
    const size_t split = name.rfind(mark);
    const bool is_code =
        region.paradigm == Paradigm::Sampling || region.paradigm == Paradigm::Compiler;
    if (!is_code || split == std::string_view::npos) {
        return std::nullopt;
    }
    NamelessFunction function{name.substr(0, split), 0};
    const auto [end, error] =
        std::from_chars(name.begin() + split + mark.size(), name.end(), function.address, 16);
    return error == std::errc() && end == name.end() ? std::optional(function) : std::nullopt;
}

}  // namespace waitscope::trace
