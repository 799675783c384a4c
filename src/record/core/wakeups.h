#pragma once

#include <span>

#include "record/core/call.h"
#include "record/core/heartbeat.h"

// One mechanism serves all that threads block on outside MPI, OpenMP and Pthreads. Whoever may end
// such a wait writes the key of the pipe, semaphore or child, and so does a call that has blocked.
namespace waitscope::record {

// The same in all processes of a host.
enum class WakeKey : uint64_t { None = 0 };

enum class Awaited : uint8_t {
    Data = 1,  // In a pipe or a socket.
    Room,
    Semaphore,
    Gil,
    Exit,
    ExitOfAChild,
    Birth,  // Nobody blocks on this. It marks where in its parent a worker starts.
};

constexpr uint64_t mixed(uint64_t first, uint64_t second) {
    const uint64_t product = (first ^ first >> 29) * 0x9e3779b97f4a7c15U + second;
    return (product ^ product >> 32) * 0xbf58476d1ce4e5b9U;
}

constexpr WakeKey key_of(Awaited what, uint64_t which) {
    return WakeKey{mixed(static_cast<uint64_t>(what), which)};
}

// The keys that may have ended one call.
class WakeKeys {
public:
    void add(WakeKey key) {
        if (count_ < std::size(keys_)) {
            keys_[count_++] = key;
        }
    }
    bool is_full() const { return count_ == std::size(keys_); }
    std::span<const WakeKey> all() const { return {keys_, count_}; }

private:
    WakeKey keys_[8];
    size_t count_ = 0;
};

inline trace::ParameterUnsignedInt wakes(WakeKey key) {
    return {trace::parameter_ref::wakes, static_cast<uint64_t>(key)};
}

inline trace::ParameterUnsignedInt woken_by(WakeKey key) {
    return {trace::parameter_ref::woken_by, static_cast<uint64_t>(key)};
}

// Runs the real function of a call. If that took long enough to have blocked, writes the keys that
// list(result, keys) adds.
template <class Real, class List>
auto run_until_woken(RuntimeCall& call, Real&& real, List&& list) {
    constexpr uint64_t shortest_wait = 20'000;  // In nanoseconds.
    this_process.note_work_for_parent();
    heartbeat::start_if_safe();
    const uint64_t start = call.time();
    const auto result = call.run(real);
    if (call.time() - start > this_process.clock().ticks_in(shortest_wait)) {
        const Unnoticed unnoticed;
        WakeKeys keys;
        list(result, keys);
        for (const WakeKey key : keys.all()) {
            call.write(woken_by(key));
        }
    }
    return result;
}

}  // namespace waitscope::record
