#include "record/stack/unwinder.h"
#include "record/stack/python_interpreter.h"

#include <pthread.h>

#include <algorithm>

namespace waitscope::record {
namespace {

// Collects frames from the innermost outward.
struct FrameList {
    void add(const StackFrame& frame, ModuleKind kind, uintptr_t cfa, Stack& stack) {
        if (kind == ModuleKind::Interpreter) {
            return;
        }
        if (kind == ModuleKind::Recorder) {
            stack.is_in_recorder |= count == 0;
        } else if (kind != ModuleKind::Runtime) {
            stack.innermost_cfa = count == 0 ? cfa : stack.innermost_cfa;
            frames[count++] = frame;
            users_count = kind == ModuleKind::Libc ? users_count : count;
        } else if (users_count == 0 && keeps_runtimes_entry) {
            stack.is_in_runtime = true;
            frames[0] = frame;
            count = 1;
        }
    }

    StackFrame* frames;
    bool keeps_runtimes_entry;
    size_t count = 0;
    size_t users_count = 0;  // Without the C library's frames that start a process or a thread.
};

}  // namespace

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
    for (Zeroed<Site>& site : sites_) {
        if (site.value.address != 0) {
            site.value.address = 0;
        }
    }
    for (Zeroed<Memo>& memo : memos_) {
        if (memo.value.start.pc != 0) {
            memo.value.start.pc = 0;
        }
    }
}

void Unwinder::Memo::rely_on(const Word& word) {
    if (word_count < std::size(words)) {
        words[word_count] = word;
    }
    ++word_count;
}

// Most functions use that register for other things, so it counts only where a frame is found by
// it.
void Unwinder::Memo::rely_on_fp() {
    if (saved_fp.address == nullptr) {
        needs_fp = true;
    } else {
        rely_on(saved_fp);
    }
}

Stack Unwinder::walk_and_remember(const Registers& registers, uintptr_t boundary, Memo& memo) {
    memo.start.pc = 0;
    memo.needs_fp = false;
    memo.word_count = 0;
    memo.saved_fp = {};
    const Stack stack = walk(registers, boundary, &memo);
    if (stack.is_whole && stack.frames.size() <= std::size(memo.frames) &&
        memo.word_count <= std::size(memo.words)) {
        std::copy(stack.frames.begin(), stack.frames.end(), memo.frames);
        memo.stack = stack;
        memo.stack.frames = {memo.frames, stack.frames.size()};
        memo.boundary = boundary;
        memo.start = registers;
    }
    return stack;
}

Unwinder::Site Unwinder::look_up(uintptr_t address) {
    const std::optional<Module> module = module_at(address);
    Site site{address, {address}, module ? module->kind() : ModuleKind::User};
#if defined(__x86_64__) || defined(__aarch64__)
    if (module) {
        site.rule = find_frame_rule(module->frame_index, address);
    }
#endif
    return site;
}

bool Unwinder::step(const FrameRule& rule, Registers& registers, Memo* memo) const {
    constexpr uintptr_t red_zone = 128;
    bool is_sound = true;
    const auto load = [&](uintptr_t address) {
        is_sound =
            is_sound && address >= registers.sp - red_zone && address <= high_ - sizeof(address);
        const auto* word =
            reinterpret_cast<const uintptr_t*>(address);  // NOLINT(performance-no-int-to-ptr)
        return Word{word, is_sound ? *word : 0};
    };
    const uintptr_t base =
        (rule.cfa == FrameRule::Cfa::FromSp ? registers.sp : registers.fp) + rule.cfa_offset;
    const Word cfa = rule.cfa == FrameRule::Cfa::StoredAtFp ? load(base) : Word{nullptr, base};
    Word fp{nullptr, rule.fp == FrameRule::Fp::Lost ? 0 : registers.fp};
    if (rule.fp == FrameRule::Fp::StoredAtCfa) {
        fp = load(cfa.value + rule.fp_offset);
    } else if (rule.fp == FrameRule::Fp::StoredAtFp &&
               registers.fp - registers.sp < cfa.value - registers.sp) {
        fp = load(registers.fp + rule.fp_offset);  // Unless the epilogue has restored it.
    }
#if defined(__aarch64__)
    if (rule.return_offset == 0) {
        is_sound = is_sound && registers.link != 0 && cfa.value >= registers.sp;
        registers = {processor::without_signature(registers.link) - 1, cfa.value, fp.value};
        return is_sound;
    }
#endif
    const Word return_address = load(cfa.value + rule.return_offset);
    if (memo != nullptr) {
        if (rule.cfa != FrameRule::Cfa::FromSp) {
            memo->rely_on_fp();
        }
        if (cfa.address != nullptr) {
            memo->rely_on(cfa);
        }
        memo->rely_on(return_address);
        memo->saved_fp = fp.address != nullptr ? fp : memo->saved_fp;
    }
    is_sound = is_sound && cfa.value > registers.sp;
    registers = {processor::without_signature(return_address.value) - 1, cfa.value, fp.value};
    return is_sound;
}

Stack Unwinder::walk(Registers registers, uintptr_t boundary, Memo* memo) {
    Stack stack;
    FrameList list{frames_, memo == nullptr};
    stack.is_whole = is_on_stack(registers.sp);
    while (list.count < most_frames) {
        const Site& site = site_at(registers.pc);
        if (site.rule.cfa == FrameRule::Cfa::Outermost) {
            stack.frames = {frames_, list.users_count};
            return stack;
        }
        const StackFrame frame{registers.pc, site.rule.function};
        stack.is_whole = stack.is_whole && site.rule.cfa != FrameRule::Cfa::Unknown &&
                         step(site.rule, registers, memo);
        if (stack.is_whole && registers.sp > boundary) {
            break;
        }
        if (frame.function == python.evaluator && python.evaluator != 0) {
            stack.is_called_by_python = true;
            break;
        }
        list.add(frame, site.kind, registers.sp, stack);
        if (!stack.is_whole) {
            break;
        }
    }
    stack.is_whole = stack.is_whole && list.count < most_frames;
    stack.frames = {frames_, list.count};
    return stack;
}

Stack Unwinder::top_frame(uintptr_t address) {
    const Site& site = site_at(address);
    frames_[0] = {address, site.rule.function};
    return {
        {frames_, 1}, true, site.kind == ModuleKind::Runtime, site.kind == ModuleKind::Recorder};
}

}  // namespace waitscope::record
