#pragma once

#include <cstdint>
#include <optional>

#include "record/stack/modules.h"

// The recorder's own list of loaded objects, for a C library that lacks _dl_find_object. The other
// way to ask the loader, dl_iterate_phdr, takes a lock: a signal handler could deadlock on it, and
// a forked child could inherit it taken.
namespace waitscope::record::module_table {

// Copies the loader's list, under the loader's lock. Not in a signal handler.
void update();

// This takes no lock and never waits.
std::optional<Module> find(uintptr_t address);

}  // namespace waitscope::record::module_table
