#pragma once

#include "record/core/location.h"
#include "record/filter_module.h"

namespace waitscope::record {

// Loads the filter, if there is one.
void load_filter();
bool is_rank_filtered_out();

// About a call that the location is about to make. Not in a signal handler of ours.
filter_module::Verdict judge_call(const Location& location, Region region, uintptr_t address);

// Defines the name of a user's region, and returns its key.
uintptr_t define_name(std::string_view name);
void forget_names();

}  // namespace waitscope::record
