#pragma once

#include <cstdint>

namespace waitscope::record {

// Whether the object at `address` would find the function if the recorder were not loaded. It sees
// the global scope, and the private libraries that one dlopen has brought in together with it.
bool is_visible_from(uintptr_t address, const char* function);

}  // namespace waitscope::record
