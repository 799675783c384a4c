#pragma once

#include "record/core/journal.h"
#include "record/stack/unwinder.h"
#include "record/system/memory_reader.h"

namespace waitscope::record {

// A Python frame takes the place of a native one in a Stack. Its address is made up of a mark, the
// key of its function in the journal, and its line.
namespace python_address {

inline constexpr uintptr_t mark = uintptr_t{1} << 63;
inline constexpr int line_bits = 20;
inline constexpr uintptr_t line_mask = (uintptr_t{1} << line_bits) - 1;

constexpr uint64_t key_of(uintptr_t address) {
    return (address & ~mark) >> line_bits;
}

}  // namespace python_address

// Reads one thread's Python frames. It takes no lock and does not need the GIL, since only the
// thread itself changes them until the interpreter ends.
class PythonStack {
public:
    // Adds them to the native frames that they have called. `is_interrupted` means that the
    // interpreter may be at any instruction. Returns false if the frames are then unreadable.
    bool add_callers(Stack& stack, bool is_interrupted);

    // The same for another thread, which is blocked. It must have taken a stack itself before.
    bool add_callers_of(const PythonStack& other, Stack& stack);

    // In a forked child, whose journal has none yet.
    static void forget_functions();

private:
    enum class Role : uint8_t { Plain, Hidden, Outermost };

    // A place in a code object that has been seen before.
    struct Site {
        uintptr_t code;
        uint64_t fingerprint;  // Another code object may have taken the address since.
        int32_t offset;
        Role role;
        uintptr_t address;
    };

    bool add_callers_in(uintptr_t state, Stack& stack, bool is_interrupted);
    bool add_frames_from(uintptr_t frame, MemoryReader& memory, Stack& stack);
    const Site* site_of(MemoryReader& memory, uintptr_t frame, JournalLines& new_functions);
    [[gnu::cold]] static void describe(MemoryReader& memory, Site& site,
                                       JournalLines& new_functions);

    static constexpr size_t most_frames = 768;
    static constexpr size_t site_count = 1024;

    uintptr_t thread_state_ = 0;  // As the thread has last seen it.
    StackFrame frames_[most_frames];
    Site sites_[site_count];
};

// The journal's lines about the interpreter, if there is one.
void describe_python(JournalLines& lines);

}  // namespace waitscope::record
