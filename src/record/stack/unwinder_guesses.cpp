// Unwinding a thread of which only the program counter and the stack pointer are known.

#include <cstring>

#include "record/stack/unwinder.h"
#include "record/system/memory_reader.h"

namespace waitscope::record {
namespace {

enum class Fit : uint8_t { No, Maybe, Yes };

template <class T>
T read_bytes(MemoryReader& memory, uintptr_t address) {
    uint8_t bytes[sizeof(T)];
    for (size_t index = 0; index < sizeof(T); ++index) {
        bytes[index] = memory.read<uint8_t>(address + index);
    }
    T value;
    std::memcpy(&value, bytes, sizeof(T));
    return value;
}

// Whether the instruction before `return_address` calls `function`. Through a pointer or a PLT, it
// may call any.
Fit calls(uintptr_t return_address, uintptr_t function) {
#if defined(__x86_64__)
    constexpr uint8_t direct_call = 0xe8;
    constexpr uint8_t indirect = 0xff;
    constexpr uint32_t landing_pad = 0xfa1e0ff3;
    constexpr uint8_t bound_prefix = 0xf2;
    MemoryReader memory(true);
    if (memory.read<uint8_t>(return_address - 5) == direct_call) {
        uintptr_t target = return_address + read_bytes<int32_t>(memory, return_address - 4);
        if (target == function) {
            return Fit::Yes;
        }
        target += read_bytes<uint32_t>(memory, target) == landing_pad ? 4 : 0;
        target += memory.read<uint8_t>(target) == bound_prefix ? 1 : 0;
        return memory.read<uint8_t>(target) == indirect ? Fit::Maybe : Fit::No;
    }
#endif
    return return_address != function ? Fit::Maybe : Fit::No;
}

}  // namespace

Stack Unwinder::unwind_blocked(const Unwinder& its, uintptr_t pc, uintptr_t sp,
                               uintptr_t boundary) {
    low_ = its.low_;
    high_ = its.high_;
    forget();
    return unwind({pc, sp, is_on_stack(sp) ? guess_fp({pc, sp, 0}) : 0}, boundary);
}

// The register matters only if a function needs it before another has saved it.
uintptr_t Unwinder::guess_fp(Registers registers) {
    while (registers.fp == 0) {
        const FrameRule rule = site_at(registers.pc).rule;
        if (rule.cfa == FrameRule::Cfa::FromFp) {
            return find_frame_record(rule.function, registers.sp);
        }
        if (rule.cfa != FrameRule::Cfa::FromSp || !step(rule, registers, nullptr)) {
            break;
        }
    }
    return 0;
}

// The record is the caller's frame pointer, and above that the return address. Variables that were
// never set may still hold those of earlier calls, so each candidate is put to the test.
uintptr_t Unwinder::find_frame_record(uintptr_t function, uintptr_t sp) {
    constexpr uintptr_t largest_frame = uintptr_t{1} << 20;
    constexpr uintptr_t word = sizeof(uintptr_t);
    MemoryReader memory(true);
    uintptr_t possible = 0;
    for (uintptr_t at = sp; at + 2 * word <= high_ && at - sp < largest_frame; at += word) {
        const uintptr_t return_address = memory.read(at + word);
        const Registers callers{return_address - 1, at + 2 * word, memory.read(at)};
        if (return_address <= 1 || site_at(callers.pc).rule.cfa == FrameRule::Cfa::Unknown) {
            continue;
        }
        const Fit fit = calls(return_address, function);
        if (fit == Fit::Yes && leads_to_outermost(callers)) {
            return at;
        }
        if (fit == Fit::Maybe && possible == 0 && leads_to_outermost(callers)) {
            possible = at;
        }
    }
    return possible;
}

bool Unwinder::leads_to_outermost(Registers registers) {
    for (size_t depth = 0; depth < most_frames; ++depth) {
        const FrameRule rule = site_at(registers.pc).rule;
        if (rule.cfa == FrameRule::Cfa::Outermost) {
            return true;
        }
        if (rule.cfa == FrameRule::Cfa::Unknown || !step(rule, registers, nullptr)) {
            break;
        }
    }
    return false;
}

}  // namespace waitscope::record
