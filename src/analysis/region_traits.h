#pragma once

#include "analysis/vocabulary.h"

namespace waitscope::analysis {

inline constexpr const char* stream_idle_name = "STREAM IDLE";

// As much about a call as the patterns need to know.
enum class CallKind : uint8_t {
    Other,
    OtherMpi,
    BlockingSend,  // Send and Ssend, which may wait for the receiver.
    Sendrecv,
    WaitOne,  // Wait and Waitany.
    WaitAll,
    WaitSome,
    Neighbours,  // Neighbourhood collectives.
    WinFence,
    WinPost,
    WinStart,
    WinComplete,
    WinWait,  // And Win_test.
    // The scan watches these being entered and left.
    Init,
    Finalize,
    Test,  // Test, Testany, Testall and Testsome.
    Probe,
    Iprobe,
    OmpBarrier,
    Annotation,  // A region that the user has marked.
    // Calls to a device's runtime.
    DeviceCall,
    KernelLaunch,
    CopyLaunch,
    BlockingCopy,
    DeviceSync,
    // On a stream.
    StreamIdle,
    Kernel,
    CollectiveKernel,
    Transfer,
};

constexpr bool is_mpi(CallKind kind) {
    return kind != CallKind::Other && kind < CallKind::OmpBarrier;
}

constexpr bool is_device_call(CallKind kind) {
    return kind >= CallKind::DeviceCall && kind <= CallKind::DeviceSync;
}

constexpr bool is_device_work(CallKind kind) {
    return kind >= CallKind::Kernel;
}

constexpr bool is_watched(CallKind kind) {
    return kind >= CallKind::Init;
}

constexpr bool waits_for_many(CallKind kind) {
    return kind == CallKind::WaitAll || kind == CallKind::WaitSome;
}

constexpr bool polls(CallKind kind) {
    return kind == CallKind::Test || kind == CallKind::Iprobe;
}

// Whether a call's waits can be found only from records inside it, which some recorders leave out.
enum class Needs : uint8_t { Nothing, Records, RecordsIfLong };

// What the time in a region is, where that is not plain.
enum class Nature : uint8_t {
    Plain,
    Sampled,  // Estimated from samples.
    OffCpu,   // Sleep, I/O or a lack of cores, whose caller says more than its name.
    Pause,    // Of the recording.
};

// Whether a send waits for its receive to be posted.
enum class SendProtocol : uint8_t { ByLibrary, Synchronous, Buffered };

// Whose function it is, as far as that tells what a thread of a Python program is for.
enum class Authorship : uint8_t {
    Unknown,
    User,
    Python,       // A library's function in Python, or the top level of a module.
    ServiceLoop,  // A library's, which serves other threads and idles when they need nothing.
};

struct RegionTraits {
    CallKind kind = CallKind::Other;
    MetricId time_metric = "comp"_metric;    // Where the region's own time belongs.
    MetricId visit_metric = none<MetricId>;  // What its visits count as, besides `visits`.
    Needs needs = Needs::Nothing;
    bool can_block = false;
    Nature nature = Nature::Plain;
    SendProtocol protocol = SendProtocol::ByLibrary;
    Authorship authorship = Authorship::Unknown;
};

// Whether its time is the program's own, which others could take over.
constexpr bool is_work(const RegionTraits& traits) {
    return (traits.time_metric == "comp"_metric || traits.time_metric == "blocked"_metric) &&
           traits.nature != Nature::Pause;
}

constexpr bool is_of_gloo(const RegionTraits& traits) {
    return traits.time_metric == "gloo_time"_metric;
}

// Goes by the name wherever it can: paradigms and roles differ from one recorder to the next.
RegionTraits traits_of(const trace::Region& region);

}  // namespace waitscope::analysis
