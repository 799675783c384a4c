#pragma once

#include <string>
#include <vector>

// What of waitscope will work on this machine, and what to do about the rest.
namespace waitscope::doctor {

// What is absent is no fault: the machine just does not have it.
enum class State : uint8_t { Works, Absent, Lacking };

struct Item {
    State state;
    std::string text;
};

using Items = std::vector<Item>;

Items examine_recorder();
Items examine_mpi();
Items examine_openmp();
Items examine_python();
Items examine_devices();
Items examine_counters();
Items examine_clock();
Items examine_memory();

}  // namespace waitscope::doctor
