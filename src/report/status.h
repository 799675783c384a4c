#pragma once

#include <map>

#include "analysis/result.h"
#include "report/json_writer.h"

namespace waitscope::report {

// How a job has been doing.
struct Pace {
    double seconds;  // That it was measured over.
    uint32_t processes;
    std::optional<analysis::StepFacts> steps;
    double parallel_efficiency;
};

// What `waitscope status` tells.
struct Status {
    bool is_running = false;
    bool is_empty = false;  // Nothing has been recorded.
    analysis::Result result;
    std::map<std::string, double> ages;  // Of each host's data, in seconds.
    std::optional<Pace> pace;
};

std::string describe(const Status& status, bool coloured);
void write_json(const Status& status, const Sink& sink);

}  // namespace waitscope::report
