#pragma once

#include <cstdint>

// What unwinding has to know of the processor.
namespace waitscope::record::processor {

#if defined(__aarch64__)

// DWARF's numbers.
inline constexpr uint64_t fp_register = 29;
inline constexpr uint64_t return_register = 30;
inline constexpr uint64_t sp_register = 31;
// From the CFA, at a function's start. 0 stands for the link register.
inline constexpr int32_t first_return_offset = 0;

// xpaclri, which does nothing on a processor that does not sign return addresses.
inline uintptr_t without_signature(uintptr_t return_address) {
    register uintptr_t link asm("x30") = return_address;
    asm("hint #7" : "+r"(link));
    return link;
}

#else

inline constexpr uint64_t fp_register = 6;
inline constexpr uint64_t sp_register = 7;
inline constexpr uint64_t return_register = 16;
inline constexpr int32_t first_return_offset = -8;

inline uintptr_t without_signature(uintptr_t return_address) {
    return return_address;
}

#endif

}  // namespace waitscope::record::processor
