// PyTorch names a range for each step of an optimizer or of its profiler, whether it profiles or
// not. Only the start of such a range can be seen, and that is enough to tell the steps.

#include "record/core/call.h"
#include "record/torch/wrapper.h"

namespace waitscope::record::torch {

// Its destructor makes it come back through memory, like the smart pointer that it stands for.
struct Range {
    Range(const Range&) = delete;
    ~Range();

    void* pointer;
};

namespace {

void note_range(const Registers& from, std::string_view name) {
    const bool is_of_optimizer = name.starts_with(trace::region_name::optimizer_step);
    if (!is_of_optimizer && !name.starts_with(trace::region_name::profiler_step)) {
        return;
    }
    if (Location* location = Access(Access::If::Recorded, from.sp).get()) {
        const RuntimeCall call(
            *location, is_of_optimizer ? Region::OptimizerStep : Region::ProfilerStep, from);
    }
}

}  // namespace

// clang-format off
#define WAITSCOPE_RANGE_WRAPPER(name, symbol)                                        \
    [[gnu::visibility("default")]] Range name(Word text, Word more) __asm__(symbol); \
    Range name(Word text, Word more) {                                               \
        static constinit std::atomic<void*> cache = nullptr;                         \
        note_range(caller(), text_of(text));                                         \
        return real_function<Range(Word, Word)>(cache, symbol)(text, more);          \
    }

// torch::autograd::profiler::record_function_enter_new, with std::optional and with c10's.
WAITSCOPE_RANGE_WRAPPER(wrap_range, "_ZN5torch8autograd8profiler25record_function_enter_newERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEERKSt8optionalIS7_E")
WAITSCOPE_RANGE_WRAPPER(wrap_old_range, "_ZN5torch8autograd8profiler25record_function_enter_newERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEERKN3c108optionalIS7_EE")
// clang-format on

}  // namespace waitscope::record::torch
