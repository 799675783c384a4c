#pragma once

#include <atomic>

#include "record/stack/modules.h"
#include "record/system/loader.h"

namespace waitscope::record {

// The C library makes C11's threads of Pthreads, in a way that passes our wrappers by. Libraries
// like TinyCThread have the same names with other types and results, and do call those wrappers.
inline bool are_c11_threads_the_c_librarys() {
    enum class Answer : uint8_t { Unknown, Yes, No };
    static constinit std::atomic<Answer> answer = Answer::Unknown;
    if (answer == Answer::Unknown) {
        const std::optional<Module> module =
            module_at(reinterpret_cast<uintptr_t>(next_definition("mtx_lock")));
        answer = module && module->kind() == ModuleKind::Libc ? Answer::Yes : Answer::No;
    }
    return answer == Answer::Yes;
}

}  // namespace waitscope::record
