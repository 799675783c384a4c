#include <fmt/core.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>

#include "base/memory.h"
#include "base/text.h"
#include "doctor/doctor.h"
#include "doctor/probe.h"
#include "launch/features.h"
#include "launch/installation.h"
#include "record/system/clock_choice.h"

namespace waitscope::doctor {
namespace {

Item examine_hardware_counters() {
    perf_event_attr cycles{};
    cycles.size = sizeof(cycles);
    cycles.type = PERF_TYPE_HARDWARE;
    cycles.config = PERF_COUNT_HW_CPU_CYCLES;
    cycles.exclude_kernel = cycles.exclude_hv = 1;
    const long counter = ::syscall(SYS_perf_event_open, &cycles, 0, -1, -1, 0);
    if (counter >= 0) {
        ::close(static_cast<int>(counter));
        return {State::Works, "The kernel grants the processor's counters."};
    }
    if (errno == EACCES || errno == EPERM) {
        return {State::Lacking,
                "The kernel refuses the processor's counters. Ask an administrator "
                "to set kernel.perf_event_paranoid to 2 or less."};
    }
    return {State::Absent, "The processor shows no counters, as is usual in a virtual machine."};
}

Item examine_papi() {
    if (*launch::features::papi_library == '\0') {
        return {State::Absent,
                "PAPI's events need a build with -DCMAKE_PREFIX_PATH=/where/PAPI/is."};
    }
    // The portable tarball brings its own, by a relative path.
    const std::string library = launch::module_folder() / launch::features::papi_library;
    if (!can_load(library.c_str())) {
        return {State::Lacking, fmt::format("PAPI's events need {}. Install that, or build "
                                            "waitscope again with the PAPI of this machine.",
                                            library)};
    }
    return {State::Works, "PAPI loads; papi_avail lists the events for --counters."};
}

}  // namespace

Items examine_counters() {
    return {{State::Works, "--counters rusage needs nothing."},
            examine_papi(),
            examine_hardware_counters()};
}

Items examine_clock() {
    std::string sources;
    std::getline(std::ifstream(record::clock_sources_file), sources);
    if (record::counter_is_reliable(sources)) {
        return {{State::Works, "Events get their times from the processor's own counter."}};
    }
    return {{State::Works,
             "Events get their times from CLOCK_MONOTONIC_RAW, which costs more, since "
             "the processor's own counter cannot be trusted here."}};
}

Items examine_memory() {
    return {{State::Works, fmt::format("{} is free for an analysis. A trace that needs more is "
                                       "analysed on several hosts, under a launcher.",
                                       size_phrase(static_cast<double>(available_memory())))}};
}

}  // namespace waitscope::doctor
