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

// This may be a tail call, so the stack pointer does not tell which frames have ended.
WAITSCOPE_EXPORTED void __cyg_profile_func_exit(void* function, void* /*call_site*/) {
    const auto sp = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
    const Access access(Access::If::Owned, sp);
    const uint32_t index = access ? find_entered(access->path(), Region::Instrumented,
                                                 reinterpret_cast<uintptr_t>(function))
                                  : 0;
    // A recursion that went too deep has exits whose entries were not recorded.
    if (index != 0 && (!access->path().is_full() || sp >= access->path()[index].anchor)) {
        leave_treated(*access, index);
    }
}

}  // namespace waitscope::record
