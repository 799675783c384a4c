#pragma once

#include <tuple>

#include "record/core/call.h"
#include "record/mpi/abi.h"

// What every wrapper is made of.
namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {

template <Function F>
struct Declared;

#define WAITSCOPE_DECLARED(name, arity, role) \
    template <>                               \
    struct Declared<Function::name> {         \
        using Type = decltype(::MPI_##name);  \
    };
#if MPI_VERSION >= 4
#define WAITSCOPE_DECLARED_BOTH(name, arity, role) \
    WAITSCOPE_DECLARED(name, arity, role) WAITSCOPE_DECLARED(name##_c, arity, role)
#else
#define WAITSCOPE_DECLARED_BOTH WAITSCOPE_DECLARED
#endif
WAITSCOPE_MPI_FUNCTIONS(WAITSCOPE_DECLARED, WAITSCOPE_DECLARED_BOTH)
#undef WAITSCOPE_DECLARED_BOTH
#undef WAITSCOPE_DECLARED

// The function's type, from the MPI's own header.
template <Function F>
using Signature = typename Declared<F>::Type;

template <class... Arguments>
constexpr int arity_of(int (* /*function*/)(Arguments...)) {
    return sizeof...(Arguments);
}

template <Function F>
void install(Signature<F>* wrapper) {
    static_assert(arity_of(static_cast<Signature<F>*>(nullptr)) == functions[index_of(F)].arity);
    route(F, reinterpret_cast<void*>(wrapper));
}

// Calls visit<G>() for each of the functions, and for its large-count twin if MPI has those.
template <Function... Fs, class Visit>
void with_large_counts(Visit&& visit) {
    (visit.template operator()<Fs>(), ...);
    if constexpr (MPI_VERSION >= 4) {
        (visit.template operator()<large_count(Fs)>(), ...);
    }
}

// For the recorder's own use, past any other tool.
template <Function F, class... Arguments>
int call_library(Arguments... arguments) {
    return reinterpret_cast<Signature<F>*>(profiling_functions[index_of(F)])(arguments...);
}

template <size_t Index, class... Arguments>
auto argument_at(Arguments... arguments) {
    return std::get<Index>(std::tie(arguments...));
}

template <class... Arguments>
auto last_of(Arguments... arguments) {
    return argument_at<sizeof...(Arguments) - 1>(arguments...);
}

// Calls `function` with `first`, and all the arguments but the last `Count`.
template <size_t Count = 1, class Function, class First, class... Arguments>
auto without_last(Function&& function, const First& first, Arguments... arguments) {
    return [&]<size_t... Indices>(std::index_sequence<Indices...>) {
        return function(first, argument_at<Indices>(arguments...)...);
    }
    (std::make_index_sequence<sizeof...(Arguments) - Count>());
}

// A wrapper runs only on a thread that has one.
inline Location& here() {
    return *this_thread.location();
}

template <Function F>
class Call : public RuntimeCall {
public:
    [[gnu::always_inline]] Call() : RuntimeCall(here(), region_of(F), caller()) {}
    [[gnu::always_inline]] ~Call() = default;

    template <class... Arguments>
    [[gnu::always_inline]] int run(Arguments... arguments) {
        return RuntimeCall::run(reinterpret_cast<Signature<F>*>(function_), arguments...);
    }

private:
    void* function_ = intended_function;
};

// A test or a probe, which is written only once it is known whether it found anything.
template <Function F>
class Poll : DeferredCall {
public:
    [[gnu::always_inline]] Poll() : DeferredCall(here(), region_of(F), caller()) {}

    template <class... Arguments>
    [[gnu::always_inline]] int run(Arguments... arguments) {
        return DeferredCall::run(reinterpret_cast<Signature<F>*>(function_), arguments...);
    }

    // Calls write_events(time) if it has found something.
    template <class WriteEvents>
    [[gnu::always_inline]] void finish(bool has_found, WriteEvents&& write_events) {
        if (has_found) {
            write(write_events);
        } else {
            write_as_failed_poll();
        }
    }

private:
    void* function_ = intended_function;
};

inline bool is_set(const int* flag) {
    return flag != nullptr && *flag != 0;
}

// The wrapper of a function that has no events of its own.
template <Function F, class... Arguments>
int timed(Arguments... arguments) {
    return Call<F>().run(arguments...);
}

template <Function... Fs>
void install_timed() {
    (install<Fs>(timed<Fs>), ...);
}

void install_point_to_point();
void install_persistent();
void install_completion();
void install_collectives();
void install_communicators();
void install_one_sided();
void install_files();
// With --clock-sync. All ranks must call it.
void measure_clock_offsets();

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
