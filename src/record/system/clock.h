#pragma once

#include <cstdint>
#include <ctime>

namespace waitscope::record {

inline uint64_t nanoseconds_of(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

// The processor's own counter, which costs half of what clock_gettime does.
inline uint64_t read_counter() {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    asm volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

// A moment on the recorder's clock and on the system's. Two of them give the clock's rate.
struct ClockReading {
    uint64_t ticks;
    uint64_t monotonic_nanoseconds;
    uint64_t unix_nanoseconds;
};

class Clock {
public:
    // Uses the counter if it runs at one rate, and alike on all cores.
    void choose();
    // Roughly: good for thresholds, but not for results. It is in fixed point, since floating point
    // would raise the program's exception flags, or its traps.
    uint64_t ticks_in(uint64_t nanoseconds) const {
        return static_cast<uint64_t>(__uint128_t{nanoseconds} * ticks_per_nanosecond_ >>
                                     fraction_bits);
    }

    uint64_t now() const {
        return uses_counter_ ? read_counter() : nanoseconds_of(CLOCK_MONOTONIC_RAW);
    }
    ClockReading reading() const;
    bool uses_counter() const { return uses_counter_; }

private:
    static constexpr int fraction_bits = 20;

    bool uses_counter_ = false;
    uint64_t ticks_per_nanosecond_ = uint64_t{1} << fraction_bits;
};

}  // namespace waitscope::record
