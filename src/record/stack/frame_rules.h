#pragma once

#include "record/stack/processor.h"

namespace waitscope::record {

// How to get from a frame to its caller's. The CFA is the caller's stack pointer.
struct FrameRule {
    enum class Cfa : uint8_t {
        Unknown,
        Outermost,
        FromSp,
        FromFp,
        StoredAtFp,  // In a function that aligns its stack.
    };
    enum class Fp : uint8_t { Kept, StoredAtCfa, StoredAtFp, Lost };

    uintptr_t function = 0;  // Where the frame's function starts.
    int32_t cfa_offset = 0;
    int32_t fp_offset = 0;
    int32_t return_offset = processor::first_return_offset;
    Cfa cfa = Cfa::Unknown;
    Fp fp = Fp::Kept;
};

// Reads a module's DWARF call frame information, through its .eh_frame_hdr.
FrameRule find_frame_rule(const uint8_t* frame_index, uintptr_t address);

}  // namespace waitscope::record
