// NVTX's ranges become annotations. NVTX is all headers, and calls InitializeInjectionNvtx2 in the
// library that NVTX_INJECTION64_PATH names. That needs neither CUPTI nor a GPU.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <algorithm>

#include "record/core/thread.h"
#include "record/devices/device_log.h"
#include "record/system/next.h"
#include "waitscope/waitscope.h"

extern "C" int waitscope_annotate_v1(int action, const char* name, size_t length,
                                     const char* detail, double value);

namespace waitscope::record::cuda {
namespace {

// The annotations' number for a name. It also serves as the handle of a string or a domain.
enum class NvtxLabel : uintptr_t {};

// Each domain has a stack of its own.
struct OpenRanges {
    struct Range {
        NvtxLabel domain;
        NvtxLabel name;
    };

    Range ranges[64];
    int count;
    int too_deep;
};

constinit thread_local OpenRanges open_ranges{};

NvtxLabel label_of(const char* text) {
    const std::string_view name = text != nullptr ? text : "(unnamed range)";
    return static_cast<NvtxLabel>(
        waitscope_annotate_v1(WAITSCOPE_DEFINE_, name.data(), name.size(), nullptr, 0));
}

NvtxLabel label_of(const wchar_t* text) {
    char narrow[256] = {};
    for (size_t index = 0; text != nullptr && text[index] != 0 && index + 1 < sizeof(narrow);
         ++index) {
        narrow[index] = text[index] > 0 && text[index] < 128 ? static_cast<char>(text[index]) : '?';
    }
    return label_of(narrow);
}

NvtxLabel label_of(const nvtxEventAttributes_t* event) {
    switch (event == nullptr ? NVTX_MESSAGE_UNKNOWN : event->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return label_of(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return label_of(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return NvtxLabel{reinterpret_cast<uintptr_t>(event->message.registered)};
    default:
        return label_of("(unnamed range)");
    }
}

template <class Text>
NvtxLabel create_domain(Text name) {
    return label_of(name);
}

template <class Text>
NvtxLabel register_string(NvtxLabel /*domain*/, Text text) {
    return label_of(text);
}

int push_in(NvtxLabel domain, NvtxLabel name) {
    OpenRanges& open = open_ranges;
    if (open.count == std::ssize(open.ranges)) {
        return open.count + open.too_deep++;
    }
    open.ranges[open.count] = {domain, name};
    waitscope_annotate_v1(WAITSCOPE_BEGIN_, nullptr, static_cast<size_t>(name), nullptr, 0);
    return open.count++;
}

int pop_in(NvtxLabel domain) {
    OpenRanges& open = open_ranges;
    if (open.too_deep > 0) {
        return open.count + --open.too_deep;
    }
    for (int index = open.count; index-- > 0;) {
        if (const auto [its_domain, name] = open.ranges[index]; its_domain == domain) {
            waitscope_annotate_v1(WAITSCOPE_END_, nullptr, static_cast<size_t>(name), nullptr, 0);
            std::copy(open.ranges + index + 1, open.ranges + open.count, open.ranges + index);
            return --open.count;
        }
    }
    return -1;
}

template <class Message>
int push(Message message) {
    return push_in(NvtxLabel{}, label_of(message));
}

int push_in_domain(NvtxLabel domain, const nvtxEventAttributes_t* event) {
    return push_in(domain, label_of(event));
}

int pop() {
    return pop_in(NvtxLabel{});
}

void mark(const char* text) {
    waitscope_annotate_v1(WAITSCOPE_MARK_, "NVTX", 4, text, 0);
}

// These may overlap and change threads, which calls cannot.
nvtxRangeId_t start_range() {
    static constinit std::atomic<bool> is_noted = false;
    if (this_process.is_recording() && !is_noted.exchange(true)) {
        const Busy busy;
        this_process.define(JournalLines().add(
            layout::word::note,
            "NVTX's start/end ranges are left out; push/pop ranges are recorded"));
    }
    return 1;
}

class Module {
public:
    Module(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
        if (callbacks.GetModuleFunctionTable(module, &table_, &size_) == 0) {
            size_ = 0;
        }
    }

    template <class Function>
    void set(unsigned index, Function* function) const {
        if (index < size_ && table_[index] != nullptr) {
            *table_[index] = reinterpret_cast<NvtxFunctionPointer>(function);
        }
    }

private:
    NvtxFunctionTable table_ = nullptr;
    unsigned size_ = 0;
};

}  // namespace

WAITSCOPE_EXPORTED int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of) {
    const auto* callbacks =
        static_cast<const NvtxExportTableCallbacks*>(table_of(NVTX_ETID_CALLBACKS));
    this_process.prepare();
    if (callbacks == nullptr || !this_process.is_wanted()) {
        return 0;
    }
    const Module core(*callbacks, NVTX_CB_MODULE_CORE);
    core.set(NVTX_CBID_CORE_RangePushA, push<const char*>);
    core.set(NVTX_CBID_CORE_RangePushW, push<const wchar_t*>);
    core.set(NVTX_CBID_CORE_RangePushEx, push<const nvtxEventAttributes_t*>);
    core.set(NVTX_CBID_CORE_RangePop, pop);
    core.set(NVTX_CBID_CORE_MarkA, mark);
    core.set(NVTX_CBID_CORE_RangeStartA, start_range);
    core.set(NVTX_CBID_CORE_RangeStartW, start_range);
    core.set(NVTX_CBID_CORE_RangeStartEx, start_range);
    const Module domains(*callbacks, NVTX_CB_MODULE_CORE2);
    domains.set(NVTX_CBID_CORE2_DomainCreateA, create_domain<const char*>);
    domains.set(NVTX_CBID_CORE2_DomainCreateW, create_domain<const wchar_t*>);
    domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, register_string<const char*>);
    domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, register_string<const wchar_t*>);
    domains.set(NVTX_CBID_CORE2_DomainRangePushEx, push_in_domain);
    domains.set(NVTX_CBID_CORE2_DomainRangePop, pop_in);
    domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, start_range);
    return 1;
}

}  // namespace waitscope::record::cuda
