#pragma once

#include <string_view>

#include "analysis/result.h"
#include "cli/subcommand.h"
#include "launch/record.h"

// What several subcommands do alike.
namespace waitscope::cli {

// One line on standard error.
void tell(std::string_view message);

void declare_record_options(Arguments& arguments, launch::RecordOptions& options);

// Records, and tells the user what went wrong. A failure turns a status of 0 into `unusable`.
launch::Recorded record_and_warn(const launch::RecordOptions& options);

// Finishes the trace if it is a recording, and analyses it with a progress bar.
analysis::Result analyze_trace(const Path& trace, analysis::Options options);

void warn_of_problems(const analysis::Result& result);

}  // namespace waitscope::cli
