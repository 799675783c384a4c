#pragma once

#include <tuple>

#include "record/core/call.h"
#include "record/openmp/gomp_runtime.h"

// What the wrappers of an OpenMP runtime's functions share.
namespace waitscope::record::gomp {

using Arguments = std::array<Word, 11>;
// What the compiler has made of a parallel region or a task.
using Outlined = void(void*);

// One call that the program has made.
struct Invocation {
    Word operator()() const { return std::apply(runtime[function], words); }

    Location* location(Access::If condition = Access::If::Recorded) const {
        return Access(condition, from.sp).get();
    }

    Function function;
    Registers from;
    const Runtime& runtime;
    Arguments words;
};

using Handler = Word(Invocation&);

// LLVM's runtime has GCC's functions too, but tells most of what they do through OMPT.
enum class Runtimes : uint8_t { Gnu, All };

// Of the last call that was passed on to LLVM's runtime, to which that seems to come from here.
extern constinit thread_local uintptr_t return_address_in_program;

// Finds the caller's runtime, and has `how` make and record the call.
Word dispatch(Handler* how, Runtimes recorded, Function function, const Registers& from,
              const Arguments& words);

template <Region R>
Word timed(Invocation& call) {
    Location* location = call.location();
    return location == nullptr ? call() : RuntimeCall(*location, R, call.from).run(call);
}

}  // namespace waitscope::record::gomp
