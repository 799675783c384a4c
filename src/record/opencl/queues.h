#pragma once

#include <span>

#include "record/device_layout.h"
#include "record/opencl/library.h"
#include "record/system/spin_lock.h"

namespace waitscope::record::opencl {

// A command queue, and its commands whose times have not been read yet. The runtime is asked for
// them at the program's own calls: its callbacks may come too late for a process that exits.
class Queue {
public:
    // What the program asked for, where the recorder has added profiling to it.
    struct Asked {
        bool lacks_profiling = false;
        cl_queue_properties list[16] = {};
        size_t list_length = 0;
    };

    enum class Depth : uint8_t { Front, Some, All };

    static void add(cl_command_queue handle, cl_context context, cl_device_id device,
                    cl_command_queue_properties properties, const Asked& asked);
    // Null for a queue that was not made through the recorder.
    static Queue* find(cl_command_queue handle);
    // Of a command that has not been collected, or 0.
    static uint64_t launch_of(cl_event event);
    static void collect_all(Depth depth);

    uint64_t stream() const { return stream_; }
    const Asked& asked() const { return asked_; }

    // Takes over a reference to the event.
    void track(cl_event event, const layout::WorkRecord& work);
    // Logs the commands that have ended, and returns the launch of the one that did so last, or 0.
    uint64_t collect(Depth depth);

    void retain() { ++references_; }
    void release() { --references_; }

private:
    struct Command;

    static Queue* reuse(cl_context context, cl_device_id device, bool is_in_order);
    static void at_exit();

    cl_context context_ = nullptr;
    cl_device_id device_ = nullptr;
    bool is_in_order_ = true;
    uint64_t stream_ = 0;
    Asked asked_;
    std::atomic<cl_command_queue> handle_ = nullptr;
    std::atomic<int> references_ = 0;
    std::atomic<uint64_t> uncollected_ = 0;
    SpinLock lock_;
    Command* first_ = nullptr;
    Command* last_ = nullptr;
    Queue* next_ = nullptr;
};

}  // namespace waitscope::record::opencl
