#pragma once

#include <atomic>

#include "record/system/loader.h"

#define WAITSCOPE_EXPORTED extern "C" [[gnu::visibility("default")]]

namespace waitscope::record {

// The C library's function that the program would have called without the recorder. It is looked
// up on first use, since other libraries' constructors may run before ours.
template <class Function>
class Next {
public:
    constexpr explicit Next(const char* name) : name_(name) {}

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
        function_ = reinterpret_cast<Function*>(next_definition(name_));
        if (function_ == nullptr) {
            end_for_lack_of(name_);
        }
        return function_;
    }

    const char* name_;
    std::atomic<Function*> function_ = nullptr;
};

}  // namespace waitscope::record
