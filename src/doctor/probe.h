#pragma once

#include <dlfcn.h>

#include <functional>
#include <optional>
#include <string>

namespace waitscope::doctor {

// Asks in a process of its own, since a vendor's library may crash, hang or chatter. There is no
// answer if it did, or if the answer is empty.
std::optional<std::string> probe(const std::function<std::string()>& ask);

bool can_load(const char* library);

// Null if the library or the function is missing.
template <class Function>
Function* function_in(void* library, const char* name) {
    return library == nullptr ? nullptr : reinterpret_cast<Function*>(::dlsym(library, name));
}

}  // namespace waitscope::doctor
