#pragma once

#include <cstddef>
#include <cstdint>

// A filter needs functions' names and files while the program runs. Finding those takes libraries
// that the recorder must not bring along, so it is a module that is loaded privately, and only with
// --filter. These are its entry points.
namespace waitscope::record::filter_module {

inline constexpr const char* file_name = "libwaitscope-filter.so";

// An instrumented function, or a user's region if it has a name.
struct Callee {
    const char* name;
    const char* module;
    uintptr_t address;  // In the module's file.
};

struct Verdict {
    uint64_t most_calls;  // On each thread.
    bool takes_callees;   // A call that is left out takes its callees with it.
};

extern "C" {
// False if the filter cannot be read.
bool waitscope_filter_load(const char* path);
// About the last of a call path. A negative rank is not known yet.
Verdict waitscope_filter_judge(const Callee* path, size_t depth, int64_t rank);
bool waitscope_filter_drops_rank(int64_t rank);
}

}  // namespace waitscope::record::filter_module
