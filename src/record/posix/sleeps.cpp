// Calls in which a thread leaves the CPU, and which a signal would cut short.

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <bit>

#include "record/core/call.h"
#include "record/core/sampling.h"
#include "record/posix/channels.h"
#include "record/system/next.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

using SleepFunction = Next<Word(WAITSCOPE_WORDS_5(Word))>;

// Runtimes poll without a timeout in their innermost loops.
bool returns_at_once(Region region, const std::array<Word, 5>& words) {
    if (region == Region::select) {
        const auto* timeout = pointer_in<const timeval>(words[4]);
        return timeout != nullptr && timeout->tv_sec == 0 && timeout->tv_usec == 0;
    }
    return (region == Region::poll && static_cast<int>(words[2]) == 0) ||
           (region == Region::epoll_wait && static_cast<int>(words[3]) == 0);
}

// `events` are those of poll, which epoll shares.
void list_wakers_of(int descriptor, uint32_t events, WakeKeys& keys) {
    if (events == 0 || keys.is_full()) {
        return;
    }
    if (const std::optional<Channel> channel = Channel::of(descriptor)) {
        if ((events & (POLLIN | POLLOUT)) != 0) {
            channel->list_wakers((events & POLLIN) != 0, keys);
        }
        if ((events & POLLHUP) != 0) {
            keys.add(key_of_childrens_exits());
        }
    }
}

// A set may be larger than an fd_set, or smaller.
bool is_in_set(int descriptor, Word set) {
    constexpr int bits = 8 * sizeof(Word);
    return set != 0 &&
           (pointer_in<const Word>(set)[descriptor / bits] >> descriptor % bits & 1) != 0;
}

// The call has succeeded, so its lists can be read.
void list_wakers_of_ready(Region region, const std::array<Word, 5>& words, int ready,
                          WakeKeys& keys) {
    if (region == Region::poll) {
        for (const pollfd& entry : std::span(pointer_in<const pollfd>(words[0]), words[1])) {
            list_wakers_of(entry.fd, entry.revents, keys);
        }
    } else if (region == Region::epoll_wait) {
        // Most programs keep the descriptor there. Another number is seldom that of a channel.
        for (const epoll_event& event : std::span(pointer_in<const epoll_event>(words[1]), ready)) {
            list_wakers_of(event.data.fd, event.events, keys);
        }
    } else if (region == Region::select) {
        for (int descriptor = 0; ready > 0 && descriptor < static_cast<int>(words[0]);
             ++descriptor) {
            const uint32_t events = (is_in_set(descriptor, words[1]) ? POLLIN : 0) |
                                    (is_in_set(descriptor, words[2]) ? POLLOUT : 0);
            list_wakers_of(descriptor, events, keys);
            ready -= std::popcount(events) + (is_in_set(descriptor, words[3]) ? 1 : 0);
        }
    }
}

Word sleep_in(const Registers& from, Region region, SleepFunction& next,
              const std::array<Word, 5>& words) {
    const auto real = [&] { return std::apply(next, words); };
    if (this_thread.location() == nullptr || returns_at_once(region, words)) {
        return real();
    }
    const SamplesHeld held;
    Location* location =
        this_process.settings().uses_contexts() ? location_for_users_call(from) : nullptr;
    if (location == nullptr) {
        return real();
    }
    // Up to 3.10, Python sleeps like this.
    const bool is_sleep = region == Region::select && static_cast<int>(words[0]) == 0;
    RuntimeCall call(*location, is_sleep ? Region::SelectAsSleep : region, from);
    call.mark_as_in_vain();  // If a descriptor is ready, the call that then uses it is the
                             // progress.
    return run_until_woken(call, real, [&](Word result, WakeKeys& keys) {
        if (static_cast<int>(result) > 0) {
            list_wakers_of_ready(region, words, static_cast<int>(result), keys);
        }
    });
}

}  // namespace

#define WAITSCOPE_SLEEP_WRAPPER(name)                                         \
    WAITSCOPE_WRAPPER(name, 5) {                                              \
        static constinit SleepFunction next{#name};                           \
        return sleep_in(caller(), Region::name, next, {WAITSCOPE_WORDS_5()}); \
    }

WAITSCOPE_SLEEP_WRAPPER(sleep)
WAITSCOPE_SLEEP_WRAPPER(usleep)
WAITSCOPE_SLEEP_WRAPPER(nanosleep)
WAITSCOPE_SLEEP_WRAPPER(clock_nanosleep)
WAITSCOPE_SLEEP_WRAPPER(pause)
WAITSCOPE_SLEEP_WRAPPER(poll)
WAITSCOPE_SLEEP_WRAPPER(select)
WAITSCOPE_SLEEP_WRAPPER(epoll_wait)

}  // namespace waitscope::record
