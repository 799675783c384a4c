#pragma once

#include "record/core/open_files.h"
#include "record/core/python_stack.h"

namespace waitscope::record {

// Takes the stacks of threads that are blocked in the kernel, outside any recorded call. They get
// no samples there, so their last one may be from somewhere else.
class Sighter {
public:
    Sighter() = default;
    Sighter(const Sighter&) = delete;
    Sighter& operator=(const Sighter&) = delete;
    ~Sighter();

    // Needs the lock of the open files. Returns whether it has written a new sighting.
    bool look_at(OpenFile& file, uint64_t now);

private:
    struct SystemCall;

    bool take_stack(const Location& location, const SystemCall& call, layout::Sighting& sighting);

    Unwinder* unwinder_ = nullptr;
    PythonStack* python_stack_ = nullptr;
};

}  // namespace waitscope::record
