#pragma once

#include <cstdint>

// The records of a process's device log. Each is stored as an OTF2 Metric event, with its `kind` as
// the ref and its fields as the values, so the log survives a kill as a thread's events do.
namespace waitscope::record::layout {

// In place of a thread's number, in the names of the log's files.
inline constexpr uint32_t device_log = UINT32_MAX;
inline constexpr uint64_t no_stream = UINT64_MAX;
// The clock of a device whose times are the host's CLOCK_MONOTONIC_RAW.
inline constexpr uint64_t raw_clock = 0;

enum class WorkKind : uint64_t {
    Kernel,
    ToDevice,
    FromDevice,
    OnDevice,
    BetweenDevices,
    Copy,
    Fill,
    Map
};

struct WorkRecord {
    static constexpr uint32_t kind = 0;
    uint64_t stream;
    WorkKind what;
    uint64_t name;  // Of a kernel: the key of a `name` line.
    uint64_t launch;
    uint64_t bytes;
    uint64_t start;  // These three are on the device's clock.
    uint64_t end;
    uint64_t queued = 0;
    uint64_t launched_at = 0;  // These two are on the host's, and 0 if unknown.
    uint64_t seen_done_at = 0;
};

// One moment on `raw_clock` and on the host's.
struct TieRecord {
    static constexpr uint32_t kind = 1;
    uint64_t raw_nanoseconds;
    uint64_t ticks;
};

// As otf2::Await.
struct AwaitRecord {
    static constexpr uint32_t kind = 2;
    uint64_t call;
    uint64_t waiter;
    uint64_t awaited;
    uint64_t until;
};

// A call makes an event stand for all that a stream has been given so far.
struct EventRecord {
    static constexpr uint32_t kind = 3;
    uint64_t call;
    uint64_t event;
    uint64_t stream;
};

struct EventAwaitRecord {
    static constexpr uint32_t kind = 4;
    uint64_t call;
    uint64_t event;
    uint64_t waiter;
};

struct ContextAwaitRecord {
    static constexpr uint32_t kind = 5;
    uint64_t call;
    uint64_t context;
};

struct LossRecord {
    static constexpr uint32_t kind = 6;
    uint64_t dropped;     // Records that CUPTI had no room or no times for.
    uint64_t unfinished;  // Work that had not ended when the process did.
};

}  // namespace waitscope::record::layout
