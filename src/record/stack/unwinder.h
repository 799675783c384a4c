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
#if defined(__aarch64__)
    uintptr_t link = 0;  // Of an interrupted function, which may not have stored it.
#endif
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
    std::span<const StackFrame> frames;  // The innermost first.
    bool is_whole = true;
    bool is_in_runtime = false;
    bool is_in_recorder = false;
    uintptr_t innermost_cfa = 0;
    bool is_called_by_python = false;  // The walk has stopped there.
};

// Walks one thread's stack. It takes no lock and reads nothing outside that stack, so it is safe
// in a signal handler, and wrong unwind tables cannot crash it.
class Unwinder {
public:
    // Not in a signal handler.
    void find_stack();
    bool is_on_stack(uintptr_t address) const { return address >= low_ && address < high_; }

    size_t stack_size() const { return high_ - low_; }

    // The frames that lie wholly under `boundary`. A runtime's are left out, but for the function
    // that the program has called, if the stack ends in it.
    Stack unwind(const Registers& registers, uintptr_t boundary) {
        return walk(registers, boundary, nullptr);
    }
    // Without that one: for a call, which mostly has the stack that it had the last time.
    Stack unwind_call(const Registers& registers, uintptr_t boundary) {
        const size_t hash = (registers.pc ^ registers.sp) * 0x9e3779b97f4a7c15U >> 32;
        Memo& memo = memos_[hash % memo_count].value;
        if (memo.holds_for(registers, boundary)) [[likely]] {
            return memo.stack;
        }
        return walk_and_remember(registers, boundary, memo);
    }
    // The stack of another thread, which is blocked. The kernel does not tell its frame pointer.
    Stack unwind_blocked(const Unwinder& its, uintptr_t pc, uintptr_t sp, uintptr_t boundary);
    // Only the innermost frame.
    Stack top_frame(uintptr_t address);
    // Moves the innermost frame of a stack from `unwind` or `top_frame` to its function's start.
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
        Site& site = sites_[(address ^ address >> 11) % site_count].value;
        if (site.address != address) [[unlikely]] {
            site = look_up(address);
        }
        return site;
    }

    struct Word {
        const uintptr_t* address;
        uintptr_t value;
    };

    // A stack, and all the words on it that unwinding relied on. If none has changed, nor has it.
    struct Memo {
        static constexpr size_t most_frames = 48;

        void rely_on(const Word& word);
        void rely_on_fp();
        bool holds_for(const Registers& now, uintptr_t its_boundary) const {
            if (now.pc != start.pc || now.sp != start.sp || boundary != its_boundary ||
                (needs_fp && now.fp != start.fp)) {
                return false;
            }
            uintptr_t changes = 0;
            for (const Word& word : std::span(words, word_count)) {
                changes |= *word.address ^ word.value;
            }
            return changes == 0;
        }

        Registers start;
        uintptr_t boundary;
        bool needs_fp;
        uint32_t word_count;
        Word saved_fp;  // Where the frame pointer came from, unless it is the start's.
        Stack stack;
        Word words[2 * most_frames];
        StackFrame frames[most_frames];
    };

    static constexpr size_t memo_count = 64;

    static Site look_up(uintptr_t address);
    Stack walk(Registers registers, uintptr_t boundary, Memo* memo);
    Stack walk_and_remember(const Registers& registers, uintptr_t boundary, Memo& memo);
    bool step(const FrameRule& rule, Registers& registers, Memo* memo) const;
    uintptr_t guess_fp(Registers registers);
    uintptr_t find_frame_record(uintptr_t function, uintptr_t sp);
    bool leads_to_outermost(Registers registers);

    // A union, so that no constructor touches the pages.
    template <class T>
    union Zeroed {
        Zeroed() {}  // NOLINT(modernize-use-equals-default)
        T value;
    };

    uintptr_t low_ = 0;
    uintptr_t high_ = 0;
    StackFrame frames_[most_frames];
    Zeroed<Site> sites_[site_count];
    Zeroed<Memo> memos_[memo_count];
};

}  // namespace waitscope::record
