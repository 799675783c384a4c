#pragma once

#include "analysis/result.h"
#include "report/json_writer.h"

namespace waitscope::report {

// The format is a promise: see docs/json.md. Fields may be added, never changed.
void write_json(const analysis::Result& result, const Sink& sink);

std::string_view name_of(trace::LocationKind kind);

// The member `problems` of an object.
void write_problems(JsonWriter& json, const analysis::Result& result);

}  // namespace waitscope::report
