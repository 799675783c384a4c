#pragma once

#include <string_view>

#include "analysis/analyze.h"
#include "cli/memory_guard.h"
#include "cli/open_trace.h"
#include "cli/subcommand.h"
#include "launch/record.h"

// What several subcommands do alike.
namespace waitscope::cli {

// On standard output. A failed write is an Error.
void print(std::string_view text);

// One line on standard error.
void tell(std::string_view message);

void declare_record_options(Arguments& arguments, launch::RecordOptions& options);

inline constexpr const char* report_name = "report.html";

// Records, and tells the user what went wrong. A failure turns a status of 0 into `unusable`.
launch::Recorded record_and_warn(const launch::RecordOptions& options);

// With a progress bar, and within the guard's limit. With an exchange, only this rank's part of it.
std::unique_ptr<analysis::Analysis> analyze_trace(const OpenTrace& trace, analysis::Options options,
                                                  const MemoryGuard& memory,
                                                  exchange::Exchange* exchange = nullptr);

// Throws a WrongCall that names the nearest regions, if none has this name.
void require_region(const profile::Profile& profile, const std::string& name);

void declare_live(Arguments& arguments, bool& is_live);
void declare_debug_folders(Arguments& arguments, std::vector<std::string>& folders);

void warn_of_problems(const analysis::Result& result, const std::string& lead = "");

}  // namespace waitscope::cli
