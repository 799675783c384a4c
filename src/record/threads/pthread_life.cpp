#include <cstdlib>

#include "record/core/call.h"
#include "record/system/handle_table.h"
#include "record/system/next.h"

namespace waitscope::record {
namespace {

using Routine = void*(void*);

constexpr trace::CommRef contingent{layout::threads_comm};

struct Start {
    Routine* routine;
    void* argument;
    uint64_t sequence;
};

constinit std::atomic<uint64_t> threads_created = 0;
constinit HandleTable<pthread_t, uint64_t> sequences{true};

void* run_thread(void* data) {
    const Start start = *static_cast<Start*>(data);
    {
        const Busy busy;
        std::free(data);
        if (Location* location = this_thread.begin(start.sequence)) {
            location
                ->enter(location->now(), Region::Thread, reinterpret_cast<uintptr_t>(start.routine))
                .boundary = caller().sp;
        }
    }
    return start.routine(start.argument);
}

Location* location_of_creator(const Registers& from) {
    this_process.prepare();
    if (!this_process.is_wanted() || !is_users_code(from.pc)) {
        return nullptr;
    }
    const Access access(Access::If::Wanted, from.sp);
    if (access) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        ::pthread_once(&once,
                       [] { ::pthread_atfork(nullptr, nullptr, [] { sequences.abandon(); }); });
        this_process.note_parallelism();
    }
    return access.get();
}

}  // namespace

WAITSCOPE_EXPORTED int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                      Routine* routine, void* argument) noexcept {
    static constinit Next<int(pthread_t*, const pthread_attr_t*, Routine*, void*)> next{
        "pthread_create"};
    const Registers from = caller();
    Location* location = location_of_creator(from);
    if (location == nullptr) {
        return next(thread, attributes, routine, argument);
    }
    RuntimeCall call(*location, Region::pthread_create, from);
    auto* start = static_cast<Start*>(std::malloc(sizeof(Start)));
    if (start == nullptr) {
        return call.run(next, thread, attributes, routine, argument);
    }
    const uint64_t sequence = ++threads_created;
    *start = {routine, argument, sequence};
    call.write(trace::ThreadCreate{contingent, sequence});
    // The new thread may free the memory of its handle, unless somebody is going to join it.
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes != nullptr) {
        ::pthread_attr_getdetachstate(attributes, &state);
    }
    const int error = call.run(next, thread, attributes, run_thread, start);
    if (error != 0) {
        std::free(start);
    } else if (state == PTHREAD_CREATE_JOINABLE) {
        sequences.put(*thread, sequence);
    }
    return error;
}

WAITSCOPE_EXPORTED int pthread_join(pthread_t thread, void** result) {
    static constinit Next<int(pthread_t, void**)> next{"pthread_join"};
    const Registers from = caller();
    Location* location = location_for_users_call(from);
    if (location == nullptr) {
        return next(thread, result);
    }
    RuntimeCall call(*location, Region::pthread_join, from);
    const std::optional<uint64_t> sequence = sequences.take(thread);
    const int error = call.run(next, thread, result);
    if (error == 0 && sequence) {
        call.write(trace::ThreadWait{contingent, *sequence});
    }
    return error;
}

}  // namespace waitscope::record
