#pragma once

#include "report/json_writer.h"
#include "report/timeline/instances.h"
#include "report/timeline/step_times.h"

namespace waitscope::report {

// What a page shows of single events, and not of their sums.
struct TraceParts {
    std::vector<WorstWait> worst_waits;
    std::vector<StepGroup> steps;
    std::string html;  // The matrix and the timeline. Empty for a summary.
};

// For one file that needs nothing else. All partitions must call it together, and the first one
// gets all.
TraceParts digest_trace(const analysis::Analysis& analysis);

// For a page that asks its server for the timeline.
TraceParts served_trace(const formats::Scene& scene);

struct PageSubject {
    std::string title;
    const analysis::Result& result;
    const TraceParts* trace = nullptr;  // Null for a profile.
    bool is_served = false;             // It may ask `waitscope view`.
};

void write_html(const PageSubject& subject, const Sink& sink);

// Whether the file is such a page.
bool is_report(const Path& file);

}  // namespace waitscope::report
