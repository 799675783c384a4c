#pragma once

#include <dlfcn.h>

#include <atomic>

#include "record/system/system.h"

#define WAITSCOPE_EXPORTED extern "C" [[gnu::visibility("default")]]

namespace waitscope::record {

// The function that the program would have called without the recorder. It is looked up on first
// use, since other libraries' constructors may run before ours.
template <class Function>
class Next {
public:
    constexpr explicit Next(const char* name, const char* version = nullptr)
        : name_(name), version_(version) {}

    Function* get() {
        Function* function = function_.load(std::memory_order_relaxed);
        return function != nullptr ? function : look_up();
    }

    template <class... Arguments>
    auto operator()(Arguments... arguments) {
        return get()(arguments...);
    }

private:
    [[gnu::noinline]] Function* look_up() {
        const Unnoticed unnoticed;
        void* found = version_ == nullptr ? nullptr : ::dlvsym(RTLD_NEXT, name_, version_);
        function_ =
            reinterpret_cast<Function*>(found != nullptr ? found : ::dlsym(RTLD_NEXT, name_));
        return function_;
    }

    const char* name_;
    const char* version_;
    std::atomic<Function*> function_ = nullptr;
};

}  // namespace waitscope::record
