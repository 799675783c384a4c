#pragma once

#include <cstdint>

#include "record/core/journal.h"

namespace waitscope::record {

// Tells how one thread of the operating system has spent its time. Signal handlers may use it.
class CpuWatch {
public:
    // In nanoseconds.
    struct Use {
        uint64_t elapsed;
        uint64_t running;
        uint64_t runnable;  // Ready to run, and without a core.
        uint64_t blocked;
    };

    void start();
    // Since the last call.
    Use take();

private:
    uint64_t runnable_part_of(uint64_t off_cpu);

    uint64_t time_ = 0;
    uint64_t cpu_time_ = 0;
    long voluntary_switches_ = 0;
    uint64_t run_delay_ = 0;  // As much of the kernel's count as has been handed out.
    bool knows_run_delay_ = false;
};

// Keeps the journal up to date with the cores that a location's thread may use. Runtimes pin their
// threads some time after they start.
class CoreWatch {
public:
    // It looks ever less often.
    void look(uint32_t location);

private:
    uint64_t calls_ = 0;
    uint64_t hash_ = 0;
};

// Adds the number of the host's cores, and the launcher of this process.
void describe_placement(JournalLines& lines);

}  // namespace waitscope::record
