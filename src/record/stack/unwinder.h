#pragma once

#include <span>

#include "record/stack/frame_rules.h"
#include "record/stack/modules.h"

namespace waitscope::record {

// Where a frame of the program stands.
struct Registers {
    uintptr_t pc;  // Within the instruction that is running, which may be a call.
    uintptr_t sp;
    uintptr_t fp;
};

// Those of the function that called the one in which this is inlined.
[[gnu::always_inline]] inline Registers caller() {
    return {reinterpret_cast<uintptr_t>(__builtin_return_address(0)) - 1,
            reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()),
            *static_cast<const uintptr_t*>(__builtin_frame_address(0))};
}

struct StackFrame {
    uintptr_t address;
    uintptr_t function;
};

struct Stack {
    std::span<const StackFrame> frames;  // The innermost first, and none of a runtime.
    bool is_whole = true;
    bool is_in_runtime = false;
    uintptr_t innermost_cfa = 0;
};

// Walks one thread's stack. It takes no lock and reads nothing outside that stack, so it is safe
// in a signal handler, and wrong unwind tables cannot crash it.
class Unwinder {
public:
    // Not in a signal handler.
    void find_stack();
    bool is_on_stack(uintptr_t address) const { return address >= low_ && address < high_; }

    // The frames that lie wholly under `boundary`.
    Stack unwind(Registers registers, uintptr_t boundary);
    // Only the innermost frame.
    Stack top_frame(uintptr_t address);
    // Moves the last stack's innermost frame to the start of its function.
    void round_to_function() { frames_[0].address = frames_[0].function; }
    ModuleKind kind_at(uintptr_t address) { return site_at(address).kind; }
    // After a library was unloaded.
    void forget();

private:
    struct Site {
        uintptr_t address;
        FrameRule rule;
        ModuleKind kind;
    };

    static constexpr size_t site_count = 2048;
    static constexpr size_t most_frames = 512;

    const Site& site_at(uintptr_t address) {
        Site& site = sites_[(address ^ address >> 11) % site_count].site;
        if (site.address != address) [[unlikely]] {
            site = look_up(address);
        }
        return site;
    }

    static Site look_up(uintptr_t address);
    bool step(const FrameRule& rule, Registers& registers) const;

    // A union, so that no constructor touches the pages.
    union Slot {
        Slot() {}  // NOLINT(modernize-use-equals-default)
        Site site;
    };

    uintptr_t low_ = 0;
    uintptr_t high_ = 0;
    StackFrame frames_[most_frames];
    Slot sites_[site_count];
};

}  // namespace waitscope::record
