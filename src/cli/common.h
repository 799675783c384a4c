#pragma once

#include <string_view>

#include "analysis/result.h"
#include "cli/subcommand.h"
#include "launch/record.h"
#include "otf2/archive_reader.h"

// What several subcommands do alike.
namespace waitscope::cli {

// On standard output. A failed write is an Error.
void print(std::string_view text);

// One line on standard error.
void tell(std::string_view message);

void declare_record_options(Arguments& arguments, launch::RecordOptions& options);

// Records, and tells the user what went wrong. A failure turns a status of 0 into `unusable`.
launch::Recorded record_and_warn(const launch::RecordOptions& options);

// Finishes the trace first if it is a recording.
otf2::ArchiveReader open_trace(const Path& trace);

// With a progress bar.
analysis::Result analyze_trace(const Path& trace, analysis::Options options);

void warn_of_problems(const analysis::Result& result);

}  // namespace waitscope::cli
