#pragma once

#include "record/core/thread_recorder.h"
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
WAITSCOPE_MPI_FUNCTIONS(WAITSCOPE_DECLARED)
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

template <class... Arguments>
auto last_of(Arguments... arguments) {
    return std::get<sizeof...(Arguments) - 1>(std::tie(arguments...));
}

// Records a call's Enter and Leave. The clock is read twice: events that are written before the
// real function runs share the Enter's time, and those after it the Leave's.
template <Function F>
class Call {
public:
    [[gnu::always_inline]] Call() : time_(this_thread.now()) { write(trace::Enter{region}); }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    [[gnu::always_inline]] ~Call() { write(trace::Leave{region}); }

    template <class... Arguments>
    [[gnu::always_inline]] int run(Arguments... arguments) {
        const int result =
            reinterpret_cast<Signature<F>*>(next_functions[index_of(F)])(arguments...);
        time_ = this_thread.now();
        return result;
    }

    template <class Event>
    [[gnu::always_inline]] void write(const Event& event) const {
        this_thread.write(time_, event);
    }

    uint64_t time() const { return time_; }

private:
    static constexpr trace::RegionRef region{index_of(F)};

    uint64_t time_;
};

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
void install_completion();
void install_collectives();
void install_communicators();

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
