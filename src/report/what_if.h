#pragma once

#include "report/json_writer.h"

namespace waitscope::report {

// The time from the first event to the last, as recorded and as replayed.
struct RunTimes {
    double before;
    double after;
};

std::string describe(const RunTimes& times, bool coloured);
void write_json(const RunTimes& times, const Sink& sink);

}  // namespace waitscope::report
