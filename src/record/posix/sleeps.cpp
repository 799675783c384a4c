// Calls in which a thread leaves the CPU, and which a signal would cut short.

#include <sys/time.h>

#include "record/core/call.h"
#include "record/core/sampling.h"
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

Word sleep_in(const Registers& from, Region region, SleepFunction& next,
              const std::array<Word, 5>& words) {
    const auto call = [&] { return std::apply(next, words); };
    if (this_thread.location() == nullptr || returns_at_once(region, words)) {
        return call();
    }
    const SamplesHeld held;
    Location* location =
        this_process.settings().uses_contexts() ? location_for_users_call(from) : nullptr;
    return location == nullptr ? call() : RuntimeCall(*location, region, from).run(call);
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
