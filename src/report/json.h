#pragma once

#include "analysis/result.h"
#include "report/json_writer.h"

namespace waitscope::report {

// The format is a promise: see docs/json.md. Fields may be added, never changed.
void write_json(const analysis::Result& result, const Sink& sink);

}  // namespace waitscope::report
