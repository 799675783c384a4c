#include "record/stack/unwinder.h"

#include <pthread.h>

namespace waitscope::record {

void Unwinder::find_stack() {
    pthread_attr_t attributes;
    if (::pthread_getattr_np(::pthread_self(), &attributes) == 0) {
        void* start = nullptr;
        size_t size = 0;
        ::pthread_attr_getstack(&attributes, &start, &size);
        ::pthread_attr_destroy(&attributes);
        low_ = reinterpret_cast<uintptr_t>(start);
        high_ = low_ + size;
    }
}

void Unwinder::forget() {
    for (Slot& slot : sites_) {
        if (slot.site.address != 0) {
            slot.site.address = 0;
        }
    }
}

Unwinder::Site Unwinder::look_up(uintptr_t address) {
    const std::optional<Module> module = module_at(address);
    Site site{address, {address}, module ? module->kind() : ModuleKind::User};
#if defined(__x86_64__)
    if (module) {
        site.rule = find_frame_rule(module->frame_index, address);
    }
#endif
    return site;
}

[[gnu::always_inline]] inline bool Unwinder::step(const FrameRule& rule,
                                                  Registers& registers) const {
    constexpr uintptr_t red_zone = 128;
    bool is_sound = true;
    const auto load = [&](uintptr_t address) {
        is_sound =
            is_sound && address >= registers.sp - red_zone && address <= high_ - sizeof(address);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return is_sound ? *reinterpret_cast<const uintptr_t*>(address) : 0;
    };
    uintptr_t cfa =
        (rule.cfa == FrameRule::Cfa::FromSp ? registers.sp : registers.fp) + rule.cfa_offset;
    if (rule.cfa == FrameRule::Cfa::StoredAtFp) [[unlikely]] {
        cfa = load(cfa);
    }
    uintptr_t fp = rule.fp == FrameRule::Fp::Kept ? registers.fp : 0;
    if (rule.fp == FrameRule::Fp::StoredAtCfa) {
        fp = load(cfa + rule.fp_offset);
    } else if (rule.fp == FrameRule::Fp::StoredAtFp &&
               registers.fp - registers.sp < cfa - registers.sp) {
        fp = load(registers.fp + rule.fp_offset);
    } else if (rule.fp == FrameRule::Fp::StoredAtFp) {
        fp = registers.fp;  // The epilogue has restored it.
    }
    const uintptr_t return_address = load(cfa - sizeof(cfa));
    is_sound = is_sound && cfa > registers.sp;
    registers = {return_address - 1, cfa, fp};
    return is_sound;
}

Stack Unwinder::unwind(Registers registers, uintptr_t boundary) {
    Stack stack;
    size_t count = 0;
    size_t users_count = 0;  // Without the C library's frames that start a process or a thread.
    stack.is_whole = is_on_stack(registers.sp);
    while (count < most_frames) {
        const Site& site = site_at(registers.pc);
        if (site.rule.cfa == FrameRule::Cfa::Outermost) {
            stack.frames = {frames_, users_count};
            return stack;
        }
        const StackFrame frame{registers.pc, site.rule.function};
        stack.is_whole = stack.is_whole && site.rule.cfa != FrameRule::Cfa::Unknown &&
                         step(site.rule, registers);
        if (stack.is_whole && registers.sp > boundary) {
            break;
        }
        if (site.kind != ModuleKind::Runtime) {
            stack.innermost_cfa = count == 0 ? registers.sp : stack.innermost_cfa;
            frames_[count++] = frame;
            users_count = site.kind == ModuleKind::Libc ? users_count : count;
        } else if (users_count == 0) {
            stack.is_in_runtime = true;
        }
        if (!stack.is_whole) {
            break;
        }
    }
    stack.is_whole = stack.is_whole && count < most_frames;
    stack.frames = {frames_, count};
    return stack;
}

Stack Unwinder::top_frame(uintptr_t address) {
    const Site& site = site_at(address);
    frames_[0] = {address, site.rule.function};
    const bool is_in_runtime = site.kind == ModuleKind::Runtime;
    return {{frames_, is_in_runtime ? 0U : 1U}, true, is_in_runtime};
}

}  // namespace waitscope::record
