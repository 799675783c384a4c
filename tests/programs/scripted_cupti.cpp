#include "scripted_cupti.h"

#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace {

struct Buffer {
    uint8_t* memory = nullptr;
    size_t size = 0;
    size_t most_records = 0;
    size_t used = 0;
    std::vector<std::vector<uint8_t>> records;
    bool is_finished = true;

    bool has_room_for(size_t bytes) const {
        return used + bytes <= size && (most_records == 0 || records.size() < most_records);
    }
};

struct State {
    std::mutex mutex;
    bool refuses = false;
    CUpti_CallbackFunc callback = nullptr;
    std::set<CUpti_CallbackDomain> domains;
    std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> disabled_calls;
    std::set<CUpti_ActivityKind> kinds;
    CUpti_TimestampCallbackFunc clock = nullptr;
    CUpti_BuffersCallbackRequestFunc request = nullptr;
    CUpti_BuffersCallbackCompleteFunc complete = nullptr;
    std::vector<Buffer> buffers;
    std::map<const void*, size_t> sizes;
    size_t dropped = 0;
};

// The recorder flushes after static objects are gone.
State& state() {
    static auto* const only = new State;
    return *only;
}

// The newest come first, since CUPTI promises no order.
void deliver(Buffer& buffer) {
    size_t used = 0;
    for (auto& records = buffer.records; !records.empty(); records.pop_back()) {
        std::memcpy(buffer.memory + used, records.back().data(), records.back().size());
        state().sizes[buffer.memory + used] = records.back().size();
        used += records.back().size();
    }
    state().complete(nullptr, 0, buffer.memory, buffer.size, used);
}

}  // namespace

namespace scripted_cupti {

uint64_t now() {
    return state().clock == nullptr ? 0 : state().clock();
}

void call(CUpti_CallbackDomain domain, CUpti_ApiCallbackSite site, const char* name,
          uint32_t correlation, CUpti_CallbackId id) {
    CUpti_CallbackData data{};
    data.callbackSite = site;
    data.functionName = name;
    data.correlationId = correlation;
    if (state().domains.contains(domain) && !state().disabled_calls.contains({domain, id})) {
        state().callback(nullptr, domain, id, &data);
    }
}

void add(const void* record, size_t size, bool is_finished) {
    const std::lock_guard lock(state().mutex);
    if (!state().kinds.contains(static_cast<const CUpti_Activity*>(record)->kind)) {
        return;
    }
    std::vector<Buffer>& buffers = state().buffers;
    if (buffers.empty() || !buffers.back().has_room_for(size)) {
        Buffer& added = buffers.emplace_back();
        state().request(&added.memory, &added.size, &added.most_records);
    }
    const auto* bytes = static_cast<const uint8_t*>(record);
    buffers.back().records.emplace_back(bytes, bytes + size);
    buffers.back().used += size;
    buffers.back().is_finished &= is_finished;
}

void destroy_context() {
    const std::lock_guard lock(state().mutex);
    state().buffers.clear();
}

void drop(size_t records) {
    const std::lock_guard lock(state().mutex);
    state().dropped += records;
}

void refuse_subscribers() {
    state().refuses = true;
}

}  // namespace scripted_cupti

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text) {
    *text = "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*subscriber*/, CUpti_CallbackFunc callback,
                           void* /*data*/) {
    state().callback = callback;
    return state().refuses ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED : CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t /*enable*/, CUpti_SubscriberHandle /*subscriber*/,
                              CUpti_CallbackDomain domain) {
    state().domains.insert(domain);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle /*subscriber*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    if (enable == 0) {
        state().disabled_calls.insert({domain, id});
    }
    return CUPTI_SUCCESS;
}

// As with the real one, it is too late once a kind is enabled.
CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
    state().clock = clock;
    return state().kinds.empty() ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_OPERATION;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
    state().request = request;
    state().complete = complete;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    state().kinds.insert(kind);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t used, CUpti_Activity** record) {
    uint8_t* next = *record == nullptr
                        ? buffer
                        : reinterpret_cast<uint8_t*>(*record) + state().sizes.at(*record);
    *record = reinterpret_cast<CUpti_Activity*>(next);
    return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/,
                                              size_t* dropped) {
    *dropped = std::exchange(state().dropped, 0);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
    const std::lock_guard lock(state().mutex);
    std::vector<Buffer> withheld;
    for (auto& buffers = state().buffers; !buffers.empty(); buffers.pop_back()) {
        if (buffers.back().is_finished || (flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != 0) {
            deliver(buffers.back());
        } else {
            withheld.insert(withheld.begin(), buffers.back());
        }
    }
    state().buffers = withheld;
    return CUPTI_SUCCESS;
}
