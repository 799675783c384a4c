#pragma once

#include "report/json_writer.h"
#include "report/timeline/marks.h"

// The page's data, as web/src/data/types.ts declares it. Each part is unpacked when first needed.
namespace waitscope::report {

// `marks` is null if there is no timeline.
void write_overview(JsonWriter& json, const analysis::Result& result, const MarkTable* marks);
void write_structure_part(JsonWriter& json, const profile::Profile& profile);
void write_values(JsonWriter& json, const profile::Profile& profile);
void write_timeline_legend(JsonWriter& json, const formats::Scene& scene);
void write_communication(JsonWriter& json, const formats::Scene& scene);

}  // namespace waitscope::report
