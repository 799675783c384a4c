#pragma once

#include "cli/analysed_input.h"

// The exports of the tables that SQL sees.
namespace waitscope::cli {

void export_to_sqlite(const std::vector<std::string>& inputs, const std::string& output,
                      const analysis::Options& options, MemoryGuard& memory);
void export_to_parquet(const std::vector<std::string>& inputs, const std::string& output,
                       const analysis::Options& options, MemoryGuard& memory);

}  // namespace waitscope::cli
