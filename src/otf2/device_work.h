#pragma once

#include <cstdint>
#include <string>

#include "base/id.h"
#include "otf2/system_tree.h"

// What devices did, as a recording or another tool's file tells it: late, and in any order.
namespace waitscope::otf2 {

enum class StreamId : uint32_t {};

// A process's ids of its calls grow with time. 0 is none.
using StackId = uint64_t;

struct Stream {
    DeviceName device;
    std::string context;  // Streams of one process, device and context share a location group.
    std::string name;
};

// A kernel, a copy or a fill.
struct Work {
    StreamId stream;
    uint32_t region;  // The ref of a region, or of a calling context in an archive of those.
    int64_t start;
    int64_t end;
    StackId launch = 0;
    uint64_t bytes = 0;
    uint64_t group = 0;  // Of a collective kernel: equal on the ranks that run it together.
};

// A call makes the host, or else the later work of a stream, wait for earlier work.
struct Await {
    StackId call;
    StreamId waiter;   // None for the host.
    StreamId awaited;  // With a stream: all that it was given up to `until`. Without: just that.
    StackId until;
};

}  // namespace waitscope::otf2
