#pragma once

#include <cstdint>

// Wrappers that only pass their arguments on take them as machine words. Every argument of theirs
// is an integer or a pointer, and so fits one; and a function ignores words that it does not
// expect.
namespace waitscope::record {

using Word = uintptr_t;

template <class T>
T* pointer_in(Word word) {
    return reinterpret_cast<T*>(word);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace waitscope::record

// clang-format off
#define WAITSCOPE_WORDS_0(type)
#define WAITSCOPE_WORDS_1(type) type a
#define WAITSCOPE_WORDS_2(type) WAITSCOPE_WORDS_1(type), type b
#define WAITSCOPE_WORDS_3(type) WAITSCOPE_WORDS_2(type), type c
#define WAITSCOPE_WORDS_4(type) WAITSCOPE_WORDS_3(type), type d
#define WAITSCOPE_WORDS_5(type) WAITSCOPE_WORDS_4(type), type e
#define WAITSCOPE_WORDS_6(type) WAITSCOPE_WORDS_5(type), type f
#define WAITSCOPE_WORDS_7(type) WAITSCOPE_WORDS_6(type), type g
#define WAITSCOPE_WORDS_8(type) WAITSCOPE_WORDS_7(type), type h
#define WAITSCOPE_WORDS_9(type) WAITSCOPE_WORDS_8(type), type i
#define WAITSCOPE_WORDS_10(type) WAITSCOPE_WORDS_9(type), type j
#define WAITSCOPE_WORDS_11(type) WAITSCOPE_WORDS_10(type), type k
#define WAITSCOPE_WORDS_12(type) WAITSCOPE_WORDS_11(type), type l
#define WAITSCOPE_WORDS_13(type) WAITSCOPE_WORDS_12(type), type m
#define WAITSCOPE_WORDS_14(type) WAITSCOPE_WORDS_13(type), type n

// Begins the definition of an exported function of words, whatever a header says that `name` is.
#define WAITSCOPE_WRAPPER(name, arity)                                                              \
    [[gnu::visibility("default")]] Word wrap_##name(WAITSCOPE_WORDS_##arity(Word)) __asm__(#name);  \
    Word wrap_##name(WAITSCOPE_WORDS_##arity(Word))
// clang-format on
