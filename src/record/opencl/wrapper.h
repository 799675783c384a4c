#pragma once

#include <array>

#include "record/core/call.h"
#include "record/devices/device_log.h"
#include "record/opencl/library.h"
#include "record/system/words.h"

namespace waitscope::record::opencl {

using Words = std::array<Word, 14>;

inline Word call_real(Real& real, const Words& words) {
    auto* function = real.as<Word(WAITSCOPE_WORDS_14(Word))>();
    if (function == nullptr) {
        end_for_lack_of(real.name());
    }
    return std::apply(function, words);
}

inline Location* location_for_call(const Registers& from) {
    return devices::are_wanted() ? Access(Access::If::Wanted, from.sp).get() : nullptr;
}

inline Region region_of(const Real& real) {
    return devices::call_region(real.name(), trace::Paradigm::OpenCl);
}

// They lie above CUPTI's, which have 32 bits.
inline uint64_t new_stack_id() {
    static constinit std::atomic<uint64_t> last = uint64_t{1} << 32;
    return ++last;
}

inline void write_awaited(const RuntimeCall& call, uint64_t launch) {
    if (launch != 0) {
        call.write(trace::ParameterUnsignedInt{trace::parameter_ref::awaits, launch});
    }
}

}  // namespace waitscope::record::opencl

// Exports `name`, and has handler(from, real, words, ...) do its work.
#define WAITSCOPE_CL_WRAPPER(name, arity, handler, ...)                                         \
    WAITSCOPE_WRAPPER(name, arity) {                                                            \
        static constinit Real real{#name};                                                      \
        return handler(caller(), real, {WAITSCOPE_WORDS_##arity()} __VA_OPT__(, ) __VA_ARGS__); \
    }
