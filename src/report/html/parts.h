#pragma once

#include "report/json_writer.h"
#include "report/timeline/instances.h"

// The page's data, as web/src/data/types.ts declares it. Each part is unpacked when first needed.
namespace waitscope::report {

void write_overview(JsonWriter& json, const analysis::Result& result,
                    std::span<const WorstWait> worst_waits);
void write_structure_part(JsonWriter& json, const analysis::Result& result);
void write_values(JsonWriter& json, const profile::Profile& profile);
void write_timeline_legend(JsonWriter& json, const formats::Scene& scene);
// All partitions must call it together.
void write_communication(JsonWriter& json, const formats::Scene& scene);

}  // namespace waitscope::report
