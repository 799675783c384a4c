#pragma once

#include <set>
#include <unordered_map>

#include "formats/import/import_buffer.h"
#include "formats/import/mpi_records.h"
#include "otf2/device_writer.h"
#include "trace/problems.h"

namespace waitscope::formats {

enum class ProcessNumber : uint32_t {};
enum class ThreadNumber : uint32_t {};

struct TimeRange {
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;

    bool is_empty() const { return first > last; }
    void include(int64_t start, int64_t end) {
        first = std::min(first, start);
        last = std::max(last, end);
    }
};

// What other tools' files hold, on its way into an archive. Times are nanoseconds. A reader may
// change what it has added until the capture is written, since files name things late.
struct Capture {
    enum class Clock : uint8_t { Wall, SinceBoot };

    struct Process {
        std::string program;
        std::string host = trace::unknown_host;
        std::optional<uint32_t> rank{};
        Clock clock = Clock::Wall;
        int64_t shift = 0;             // From its times to the archive's.
        bool has_own_devices = false;  // NCCL does not let two ranks share one.
        bool uses_mpi = false;
    };

    struct Thread {
        ProcessNumber process;
        std::string name;
        bool is_main;
        TimeRange times{};
    };

    struct CollectiveKernel {
        uint64_t series;
        int64_t start;
        int64_t end;
    };

    // Whether a collective kernel ends on all its ranks at one moment.
    enum class Ending : uint8_t { ByName, Together, Apart };

    // The most that a stream does.
    enum class Use : uint8_t { Nothing, Copies, Kernels, Collectives };

    struct StreamFacts {
        ProcessNumber process;
        TimeRange times{};
        Use use = Use::Nothing;
        std::vector<CollectiveKernel> common_ends{};  // Those that end on all ranks together.
    };

    struct Call {
        ThreadNumber thread;
        uint32_t region;
        int64_t start;
        int64_t end;
        // Of a call to a device's runtime: its StackId. Of one to MPI: what `mpi.end_call` has
        // given, or 0.
        uint64_t id;

        // Callers come before their callees.
        bool operator<(const Call& other) const {
            return std::tie(thread, start, other.end) < std::tie(other.thread, other.start, end);
        }
    };

    struct Totals {
        uint64_t calls = 0;
        uint64_t kernels = 0;
        uint64_t kernel_nanoseconds = 0;
        uint64_t copies = 0;
    };

    // What does not fit into memory goes to `scratch`.
    explicit Capture(const Path& scratch)
        : calls(scratch, import_buffer), devices(scratch, import_buffer), mpi(scratch) {}

    uint32_t region(std::string_view name, trace::RegionRole role, trace::Paradigm paradigm);
    // Of a call on the host. Only a call to a device's runtime keeps its id.
    uint32_t call_region(std::string_view name, bool may_be_of_runtime);
    // Kernels and copies get the paradigm of `runtime` in the end.
    uint32_t work_region(std::string_view name, bool is_copy);

    otf2::StreamId add_stream(otf2::Stream stream, ProcessNumber process);
    void add(Call call);
    void add(const otf2::Work& work, Ending ending = Ending::ByName);

    // On its own clock.
    IdVector<ProcessNumber, TimeRange> times_of_processes() const;

    IdVector<ProcessNumber, Process> processes;
    IdVector<ThreadNumber, Thread> threads;
    IdVector<otf2::StreamId, StreamFacts> streams;
    std::vector<trace::Region> regions;
    trace::Paradigm runtime = trace::Paradigm::Cuda;
    SpillingSorter<Call> calls;
    // These two repeat some of those: the calls that ask for a collective, and gloo's that run one.
    std::vector<Call> gloo_requests;
    std::vector<Call> gloo_runs;
    otf2::DeviceWriter devices;
    MpiRecords mpi;
    std::set<std::string> notes;
    trace::Problems problems;
    Totals totals;

private:
    std::unordered_map<std::string, uint32_t> region_numbers_;
    std::vector<bool> is_collective_;
};

// Whether a row's times can be those of a call or a kernel, and leave room for any shift.
inline bool are_usable_times(int64_t start, int64_t end) {
    return start >= 0 && start <= end && end < int64_t{1} << 61;
}

// Gives UUIDs to devices that have one number and yet cannot be the same.
void tell_devices_apart(Capture& capture);

// Sets the processes' shifts, so that their timelines line up.
void align_processes(Capture& capture);

// Writes the archive `directory`/traces.otf2, and uses the capture up.
void write_capture(Capture& capture, const Path& directory);

}  // namespace waitscope::formats
