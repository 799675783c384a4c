#pragma once

#include "report/html/html.h"
#include "report/html/page_metrics.h"

// The page's data, as web/src/data/types.ts declares it. Each part is unpacked when first needed.
namespace waitscope::report {

// It adds the metrics that its links need, which `write_values` then has to be given.
void write_overview(JsonWriter& json, const analysis::Result& result, const TraceParts& trace,
                    PageMetrics& metrics);
void write_structure_part(JsonWriter& json, const analysis::Result& result);
void write_values(JsonWriter& json, const profile::Profile& profile, const PageMetrics& metrics);
void write_timeline_legend(JsonWriter& json, const formats::Scene& scene);
// All partitions must call it together.
void write_communication(JsonWriter& json, const formats::Scene& scene);

struct Card {
    const analysis::Finding& finding;
    size_t index;  // Among the result's findings. Its shutdown counts as the one after the last.
    std::string badge;
    FindingWords words;
    FindingMetrics metrics;
};

void write_card(JsonWriter& json, const analysis::Result& result, const Card& card,
                const TraceParts& trace);

// The page has -1 for none.
template <class Id>
void write_index(JsonWriter& json, Id id) {
    json.value(id == none<Id> ? -1 : int64_t{raw(id)});
}

}  // namespace waitscope::report
