// Calls come from callbacks and not from activity records, which would arrive too late to take
// their place among the thread's other events, and without a stack.

#include "record/cuda/calls.h"

#include "record/core/thread.h"
#include "record/cuda/call_set.h"
#include "record/devices/device_log.h"

namespace waitscope::record::cuda {
namespace {

// Only the outermost is recorded: the runtime's calls to the driver have the same id.
struct OpenCall {
    uint32_t depth = 0;
    Location* location = nullptr;
    Region region{};
    uint32_t frame = 0;  // 0 for a query, which is written when it has returned.
    uint64_t start = 0;
};

constinit thread_local OpenCall open_call;
constinit CallSet queries;
constinit CallSet paused_calls;

void begin(const CUpti_CallbackData& call, const Registers& from) {
    const Access access(Access::If::Wanted, from.sp);
    if (!access) {
        return;
    }
    const std::string_view name = call.functionName != nullptr ? call.functionName : "cu(unknown)";
    const Region region = devices::call_region(name, trace::Paradigm::Cuda);
    open_call = {1, access.get(), region, 0, access->now()};
    const bool asks = name.find("StreamQuery") != std::string_view::npos ||
                      name.find("EventQuery") != std::string_view::npos;
    queries.assign(call.correlationId, asks);
    if (!asks) {
        const trace::Attribute id = devices::stack_id(call.correlationId);
        access->arrive(open_call.start, from);
        access->enter(open_call.start, region, 0, Frame::InRuntime, {&id, 1});
        open_call.frame = access->path().entered_index();
        paused_calls.assign(call.correlationId, access->is_paused());
    }
}

void end(const Registers& from) {
    const Access access(Access::If::Owned, from.sp);
    if (!access || access.get() != std::exchange(open_call.location, nullptr)) {
        return;
    }
    if (open_call.frame != 0) {
        access->leave_through(access->now(), open_call.frame);
    } else {
        access->add_failed_poll(open_call.region, access->not_before_last_event(open_call.start),
                                access->now(), from);
    }
}

}  // namespace

bool is_query(uint32_t id) {
    return queries.contains(id);
}

bool was_paused(uint32_t id) {
    return paused_calls.contains(id);
}

// The subscription begins inside the program's first call, so an end may come without a start.
void record_call(const CUpti_CallbackData& call) {
    const Registers from = caller();
    if (call.callbackSite == CUPTI_API_ENTER && open_call.depth++ == 0) {
        begin(call, from);
    } else if (call.callbackSite == CUPTI_API_EXIT && open_call.depth > 0 &&
               --open_call.depth == 0) {
        end(from);
    }
}

}  // namespace waitscope::record::cuda
