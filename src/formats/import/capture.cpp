#include "formats/import/capture.h"

#include "base/text.h"
#include "trace/properties.h"

namespace waitscope::formats {

using trace::Paradigm;
using trace::RegionRole;

namespace {

// A monitored barrier is made of sends and receives.
bool is_collective_of_gloo(std::string_view call) {
    return !contains(call, "send") && !contains(call, "recv") && !contains(call, "monitored");
}

}  // namespace

uint32_t Capture::region(std::string_view name, RegionRole role, Paradigm paradigm) {
    std::string key(name);
    key += {static_cast<char>(role), static_cast<char>(paradigm)};
    const auto [entry, is_new] = region_numbers_.try_emplace(std::move(key), regions.size());
    if (is_new) {
        regions.push_back({std::string(name), "", 0, role, paradigm});
        is_collective_.push_back(trace::is_collective_kernel(name));
    }
    return entry->second;
}

uint32_t Capture::call_region(std::string_view name, bool may_be_of_runtime) {
    if (may_be_of_runtime && starts_with_any(name, {"hip", "__hip", "hsa_"})) {
        return region(name, RegionRole::Wrapper, runtime = Paradigm::Hip);
    }
    // With their numbers, each step would have call paths of its own.
    if (name.starts_with("ProfilerStep#")) {
        name = trace::region_name::profiler_step;
    }
    if (may_be_of_runtime && name.starts_with("cu")) {
        return region(name, RegionRole::Wrapper, Paradigm::Cuda);
    }
    return region(name, RegionRole::Function, Paradigm::User);
}

uint32_t Capture::work_region(std::string_view name, bool is_copy) {
    return region(
        name,
        is_copy || trace::is_copying_kernel(name) ? RegionRole::DataTransfer : RegionRole::Function,
        Paradigm::Unknown);
}

otf2::StreamId Capture::add_stream(otf2::Stream stream, ProcessNumber process) {
    streams.add({process});
    return devices.add_stream(std::move(stream));
}

void Capture::add(Call call) {
    const trace::Region& region = regions[call.region];
    call.id = region.role == RegionRole::Wrapper || region.paradigm == Paradigm::Mpi ? call.id : 0;
    threads[call.thread].times.include(call.start, call.end);
    calls.add(call);
    const std::string_view name = region.name;
    if (name.starts_with("c10d::") && is_collective_of_gloo(name)) {
        gloo_requests.push_back(call);
    } else if (name.starts_with("gloo:") && is_collective_of_gloo(name)) {
        gloo_runs.push_back(call);
    }
    ++totals.calls;
}

void Capture::add(const otf2::Work& work, Ending ending) {
    StreamFacts& stream = streams[work.stream];
    stream.times.include(work.start, work.end);
    devices.add(work);
    if (regions[work.region].role == RegionRole::DataTransfer) {
        ++totals.copies;
        stream.use = std::max(stream.use, Use::Copies);
        return;
    }
    ++totals.kernels;
    totals.kernel_nanoseconds += work.end - work.start;
    stream.use =
        std::max(stream.use, is_collective_[work.region] ? Use::Collectives : Use::Kernels);
    if (is_collective_[work.region] &&
        (ending == Ending::ByName ? trace::is_known_to_end_together(regions[work.region].name)
                                  : ending == Ending::Together)) {
        stream.common_ends.push_back(
            {work.group != 0 ? work.group : work.region, work.start, work.end});
    }
}

IdVector<ProcessNumber, TimeRange> Capture::times_of_processes() const {
    IdVector<ProcessNumber, TimeRange> times(processes.size());
    for (const Thread& thread : threads) {
        times[thread.process].include(thread.times.first, thread.times.last);
    }
    for (const StreamFacts& stream : streams) {
        times[stream.process].include(stream.times.first, stream.times.last);
    }
    return times;
}

}  // namespace waitscope::formats
