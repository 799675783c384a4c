// The hooks that -finstrument-functions calls.

#include "record/system/next.h"
#include "record/user/treatment.h"

namespace waitscope::record {

WAITSCOPE_EXPORTED void __cyg_profile_func_enter(void* function, void* /*call_site*/) {
    const auto sp = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
    if (const Access access(Access::If::Wanted, sp); access) {
        access->drop_stack();
        Frame& frame =
            enter_treated(*access, Region::Instrumented, reinterpret_cast<uintptr_t>(function));
        frame.anchor = sp;
        frame.boundary = frame.is(Frame::Silent) ? frame.boundary : sp;
    }
}

namespace {

[[gnu::noinline]] void leave_function(Location& location, uintptr_t function, uintptr_t sp) {
    const uint32_t index = find_entered(location.path(), Region::Instrumented, function);
    // A recursion that went too deep has exits whose entries were not recorded.
    if (index != 0 && (!location.path().is_full() || sp >= location.path()[index].anchor)) {
        leave_treated(location, index);
    }
}

}  // namespace

// This may be a tail call, so the stack pointer does not tell which frames have ended.
WAITSCOPE_EXPORTED void __cyg_profile_func_exit(void* function, void* /*call_site*/) {
    const auto sp = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
    const auto address = reinterpret_cast<uintptr_t>(function);
    if (const Access access(Access::If::Owned, sp); access) {
        const Frame& frame = access->path().entered();
        if (frame.address == address && frame.flags == 0 && sp >= frame.anchor) [[likely]] {
            access->leave(access->now());
        } else {
            leave_function(*access, address, sp);
        }
    }
}

}  // namespace waitscope::record
