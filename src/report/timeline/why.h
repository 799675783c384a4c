#pragma once

#include "analysis/causes/explanation.h"
#include "report/json_writer.h"
#include "report/timeline/span.h"

// The page's "Why?" shows what the cause analysis found for a wait, and works nothing out itself.
namespace waitscope::report {

struct ExplainedWait {
    LocationId location;
    WaitSpan span;
    std::optional<analysis::Explanation> delay{};  // None if the wait was not traced to a cause.
};

// The one that starts at that time, if any.
std::optional<WaitSpan> wait_at(const store::Column<WaitSpan>& waits, Nanoseconds start);

// Looks up the delays of waits of the partition's locations. All partitions must call it together.
void look_up_delays(const formats::Scene& scene, std::span<ExplainedWait> waits);

// Four numbers for each: its call path, its causer, how long before its start the delay began, and
// how long before its end the next wait of the chain did.
void write_causes(JsonWriter& json, const formats::Scene& scene,
                  std::span<const ExplainedWait> waits);

// An array for each, with what fills its delay.
void write_delays(JsonWriter& json, const formats::Scene& scene,
                  std::span<const ExplainedWait> waits);

}  // namespace waitscope::report
