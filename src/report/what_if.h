#pragma once

#include "report/json_writer.h"

namespace waitscope::report {

// The time from the first event to the last, as recorded and as replayed.
struct RunTimes {
    double before;
    double after;
};

// "Recorded 5.5 s, replayed 4.5 s: a gain of 1.0 s (18%)."
std::string verdict_on(const RunTimes& times);
inline constexpr const char* limits_of_a_replay =
    "The replay holds fixed which receive gets which message, the order in which threads get each "
    "lock, where tasks run, and the speed of all other work.";
inline constexpr const char* why_nothing_was_balanced =
    "nothing was balanced, since it is no work that another rank or thread keeps step with";

std::string describe(const RunTimes& times, bool coloured);
void write_json(const RunTimes& times, const Sink& sink);

}  // namespace waitscope::report
