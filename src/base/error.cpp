#include "base/error.h"

#include <fmt/core.h>

#include <filesystem>

namespace waitscope {

std::string message_of(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
        return "out of memory";
    }
    if (const auto* failure = dynamic_cast<const std::filesystem::filesystem_error*>(&error)) {
        return fmt::format("cannot use {}: {}", failure->path1().string(),
                           failure->code().message());
    }
    return error.what();
}

}  // namespace waitscope
