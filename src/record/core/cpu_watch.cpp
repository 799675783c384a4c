#include "record/core/cpu_watch.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <utility>

#include "record/core/process.h"
#include "record/layout.h"

namespace waitscope::record {
namespace {

long voluntary_switches() {
    rusage usage{};
    ::getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

// The file has the thread's time on a CPU, its time in a run queue, and its number of time slices.
// A kernel that does not count them gives zeros.
std::optional<uint64_t> read_run_delay() {
    char buffer[96];
    const std::string_view text =
        read_small_file("/proc/thread-self/schedstat", buffer, sizeof(buffer));
    uint64_t fields[3] = {};
    const char* next = text.begin();
    for (uint64_t& field : fields) {
        next = std::from_chars(next, text.end(), field).ptr;
        next += next != text.end() ? 1 : 0;
    }
    return fields[2] > 0 ? std::optional(fields[1]) : std::nullopt;
}

const char* launcher_of_this_process() {
    if (std::getenv("OMPI_COMM_WORLD_RANK") != nullptr) {
        return trace::launcher_name::open_mpi;
    }
    if (std::getenv("MPI_LOCALRANKID") != nullptr) {
        return trace::launcher_name::hydra;
    }
    return std::getenv("SLURM_STEP_NUM_TASKS") != nullptr ? trace::launcher_name::slurm
                                                          : trace::launcher_name::unknown;
}

// "0-3,8"
void list_cores(const cpu_set_t& set, Text& list) {
    for (uint64_t first = 0; first < CPU_SETSIZE; ++first) {
        if (!CPU_ISSET(first, &set)) {
            continue;
        }
        uint64_t last = first;
        while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, &set)) {
            ++last;
        }
        list << (list.view().empty() ? "" : ",") << first;
        if (last > first) {
            list << "-" << last;
        }
        first = last;
    }
}

}  // namespace

void CpuWatch::start() {
    const std::optional<uint64_t> run_delay = read_run_delay();
    knows_run_delay_ = run_delay.has_value();
    run_delay_ = run_delay.value_or(0);
    voluntary_switches_ = voluntary_switches();
    time_ = nanoseconds_of(CLOCK_MONOTONIC_RAW);
    cpu_time_ = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
}

// Interrupts, and the two clocks' being read one after the other, make a small difference that
// means nothing.
CpuWatch::Use CpuWatch::take() {
    constexpr uint64_t least_difference = 5000;
    // The order matters. Asking for the CPU time is often what makes the kernel end a time slice,
    // and what is lost then belongs to the next reading.
    const uint64_t time = nanoseconds_of(CLOCK_MONOTONIC_RAW);
    const uint64_t cpu_time = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
    Use use{time - std::exchange(time_, time), cpu_time - std::exchange(cpu_time_, cpu_time), 0, 0};
    if (use.elapsed > use.running + use.running / 128 + least_difference) {
        const uint64_t off_cpu = use.elapsed - use.running;
        use.runnable = knows_run_delay_ ? runnable_part_of(off_cpu) : 0;
        use.blocked = off_cpu - use.runnable;
    }
    return use;
}

// A thread that never gave up its core was ready to run throughout. That spares reading the file,
// and also counts the time that a virtual machine's host has taken.
uint64_t CpuWatch::runnable_part_of(uint64_t off_cpu) {
    const Unnoticed unnoticed;
    const long switches = voluntary_switches();
    if (std::exchange(voluntary_switches_, switches) == switches) {
        run_delay_ += off_cpu;
        return off_cpu;
    }
    const uint64_t run_delay = read_run_delay().value_or(run_delay_);
    const uint64_t before = std::exchange(run_delay_, run_delay);
    return std::min(off_cpu, run_delay - std::min(run_delay, before));
}

void CoreWatch::look(uint32_t location) {
    if (!std::has_single_bit(++calls_)) {
        return;
    }
    const Unnoticed unnoticed;
    cpu_set_t set;
    if (::sched_getaffinity(0, sizeof(set), &set) != 0) {
        return;
    }
    const uint64_t hash = hash_of({reinterpret_cast<const char*>(&set), sizeof(set)});
    if (std::exchange(hash_, hash) != hash) {
        Text list;
        list_cores(set, list);
        this_process.define(JournalLines().add(layout::word::cores, location, list.view()));
    }
}

void describe_placement(JournalLines& lines) {
    lines.add(layout::word::placement, launcher_of_this_process(),
              static_cast<uint64_t>(std::max(0L, ::sysconf(_SC_NPROCESSORS_ONLN))));
}

}  // namespace waitscope::record
