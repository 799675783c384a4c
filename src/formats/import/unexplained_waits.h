#pragma once

#include <string>

#include "trace/problems.h"

namespace waitscope::formats {

// Whether a thread may wait for another in this function. Other tools do not say for which lock or
// thread.
bool waits_for_another_thread(std::string_view function);

// One thread's time in such functions. If that is much, the run must not pass for healthy.
class UnexplainedWaits {
public:
    void add(std::string_view function, int64_t duration);
    void note(trace::Problems& problems, int64_t time_of_thread) const;

private:
    uint64_t calls_ = 0;
    int64_t total_ = 0;
    int64_t longest_ = 0;
    std::string longest_function_;
};

}  // namespace waitscope::formats
