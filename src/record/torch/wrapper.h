#pragma once

#include <string_view>

#include "record/system/loader.h"
#include "record/system/words.h"

// PyTorch's libraries call their own C++ functions through the loader, so the recorder can stand in
// for them by their mangled names. A version that has other names is merely not seen.
namespace waitscope::record::torch {

// PyTorch is loaded long after the recorder, and privately.
template <class Function>
Function* real_function(std::atomic<void*>& cache, const char* symbol) {
    if (cache == nullptr && (cache = loaded_definition(symbol)) == nullptr) {
        end_for_lack_of(symbol);
    }
    return reinterpret_cast<Function*>(cache.load());
}

// A std::string begins with the address of its characters, in both of GCC's ABIs.
inline std::string_view text_of(Word string) {
    return *pointer_in<const char*>(string);
}

}  // namespace waitscope::record::torch

// Defines `symbol`, a function without a result, as body(caller, real function, arguments).
// clang-format off
#define WAITSCOPE_TORCH_WRAPPER(name, symbol, body)                                       \
    [[gnu::visibility("default")]] void name(WAITSCOPE_WORDS_5(Word)) __asm__(symbol);    \
    void name(WAITSCOPE_WORDS_5(Word)) {                                                  \
        static constinit std::atomic<void*> cache = nullptr;                              \
        auto* real = real_function<void(WAITSCOPE_WORDS_5(Word))>(cache, symbol);         \
        body(caller(), [&] { real(WAITSCOPE_WORDS_5()); }, {WAITSCOPE_WORDS_5()});        \
    }
// clang-format on
