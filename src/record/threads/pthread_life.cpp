#include <cstdlib>

#include "record/core/call.h"
#include "record/core/heartbeat.h"
#include "record/system/handle_table.h"
#include "record/system/next.h"
#include "record/system/words.h"
#include "record/threads/c11.h"

namespace waitscope::record {
namespace {

using Routine = void*(void*);

constexpr trace::CommRef contingent{layout::threads_comm};

struct Start {
    Routine* routine;
    void* argument;
    uint64_t sequence;
};

// The arguments of pthread_create, or of C11's thrd_create, whose results differ.
struct Creation {
    int run(Routine* its_routine, void* its_argument) const {
        static constinit Next<int(pthread_t*, const pthread_attr_t*, Routine*, void*)> posix{
            "pthread_create"};
        static constinit Next<int(pthread_t*, Routine*, void*)> c11{"thrd_create"};
        return is_c11 ? c11(thread, its_routine, its_argument)
                      : posix(thread, attributes, its_routine, its_argument);
    }

    int run_as_given() const { return run(routine, argument); }

    pthread_t* thread;
    const pthread_attr_t* attributes;
    Routine* routine;
    void* argument;
    bool is_c11;
};

constinit std::atomic<uint64_t> threads_created = 0;
constinit HandleTable<pthread_t, uint64_t> sequences{true};

[[gnu::constructor]] void forget_threads_at_fork() {
    ::pthread_atfork(nullptr, nullptr, [] { sequences.abandon(); });
}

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

void* run_left_out(void* data) {
    const Start start = *static_cast<Start*>(data);
    this_thread.leave_out();
    std::free(data);
    return start.routine(start.argument);
}

constinit thread_local bool is_torchs_thread = false;

void* run_for_torch(void* data) {
    const Start start = *static_cast<Start*>(data);
    is_torchs_thread = true;
    std::free(data);
    return start.routine(start.argument);
}

int create_with(Routine* first_routine, const Creation& creation) {
    auto* start = static_cast<Start*>(std::malloc(sizeof(Start)));
    if (start == nullptr) {
        return creation.run_as_given();
    }
    *start = {creation.routine, creation.argument, 0};
    const int error = creation.run(first_routine, start);
    if (error != 0) {
        std::free(start);
    }
    return error;
}

// The library that asks for a thread through std::thread, where the C++ library lies in between.
std::optional<Module> callers_caller(const Registers& from) {
    const Access access(Access::If::Owned, from.sp);
    const auto callers = access ? this_thread.unwinder().unwind(from, UINTPTR_MAX).frames
                                : std::span<const StackFrame>();
    return callers.size() >= 2 ? module_at(callers[1].address) : std::nullopt;
}

// NCCL's threads poll the device all the time. Recorded, they would pass for the program's.
bool is_started_by_nccl(Routine* routine, const std::optional<Module>& starter) {
    const std::optional<Module> own = module_at(reinterpret_cast<uintptr_t>(routine));
    return this_thread.is_left_out() || (own && own->is_nccl()) || (starter && starter->is_nccl());
}

Location* location_of_creator(const Registers& from) {
    this_process.prepare();
    if (!this_process.is_wanted() || !is_users_code(from.pc)) {
        return nullptr;
    }
    const Access access(Access::If::Wanted, from.sp);
    if (access) {
        this_process.note_parallelism();
        heartbeat::start();
    }
    return access.get();
}

int create(const Registers& from, const Creation& creation) {
    const std::optional<Module> starter = callers_caller(from);
    if (this_process.is_wanted() && is_started_by_nccl(creation.routine, starter)) {
        return create_with(run_left_out, creation);
    }
    // One of PyTorch's gets a location only if it goes on to drive a device.
    if (is_torchs_thread || (starter && starter->is_torch())) {
        return create_with(run_for_torch, creation);
    }
    Location* location = location_of_creator(from);
    if (location == nullptr) {
        return creation.run_as_given();
    }
    RuntimeCall call(*location, Region::pthread_create, from);
    auto* start = static_cast<Start*>(std::malloc(sizeof(Start)));
    if (start == nullptr) {
        return call.run([&] { return creation.run_as_given(); });
    }
    const uint64_t sequence = ++threads_created;
    *start = {creation.routine, creation.argument, sequence};
    call.write(trace::ThreadCreate{contingent, sequence});
    // The new thread may free the memory of its handle, unless somebody is going to join it.
    int state = PTHREAD_CREATE_JOINABLE;
    if (creation.attributes != nullptr) {
        ::pthread_attr_getdetachstate(creation.attributes, &state);
    }
    const int error = call.run([&] { return creation.run(run_thread, start); });
    if (error != 0) {
        std::free(start);
    } else if (state == PTHREAD_CREATE_JOINABLE) {
        sequences.put(*creation.thread, sequence);
    }
    return error;
}

int join(const Registers& from, Next<int(pthread_t, Word)>& next, pthread_t thread, Word result) {
    Location* location = location_for_users_call(from);
    if (location == nullptr) {
        return next(thread, result);
    }
    RuntimeCall call(*location, Region::pthread_join, from);
    const std::optional<uint64_t> sequence = sequences.take(thread);
    if (sequence) {
        location->note_pending({trace::pending::Kind::Join, layout::no_comm, trace::pending::any,
                                static_cast<uint32_t>(*sequence)});
    }
    const int error = call.run(next, thread, result);
    if (error == 0 && sequence) {
        call.write(trace::ThreadWait{contingent, *sequence});
    }
    return error;
}

}  // namespace

WAITSCOPE_EXPORTED int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                      Routine* routine, void* argument) noexcept {
    return create(caller(), {thread, attributes, routine, argument, false});
}

// Its routine returns an int, in the register that a pointer would be in.
WAITSCOPE_WRAPPER(thrd_create, 3) {
    const Creation creation{pointer_in<pthread_t>(a), nullptr, pointer_in<Routine>(b),
                            pointer_in<void>(c), true};
    return are_c11_threads_the_c_librarys() ? create(caller(), creation) : creation.run_as_given();
}

WAITSCOPE_WRAPPER(pthread_join, 2) {
    static constinit Next<int(pthread_t, Word)> next{"pthread_join"};
    return join(caller(), next, a, b);
}

WAITSCOPE_WRAPPER(thrd_join, 2) {
    static constinit Next<int(pthread_t, Word)> next{"thrd_join"};
    return are_c11_threads_the_c_librarys() ? join(caller(), next, a, b) : next(a, b);
}

}  // namespace waitscope::record
