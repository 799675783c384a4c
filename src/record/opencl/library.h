#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <atomic>

namespace waitscope::record::opencl {

// In the OpenCL that the program has loaded, openly or for itself alone. Null if there is none.
void* library_function(const char* name);

// One of its functions, which is looked up on first use.
class Real {
public:
    constexpr explicit Real(const char* name) : name_(name) {}

    const char* name() const { return name_; }

    template <class Function>
    Function* as() {
        if (function_.load(std::memory_order_relaxed) == nullptr) {
            function_ = library_function(name_);
        }
        return reinterpret_cast<Function*>(function_.load(std::memory_order_relaxed));
    }

private:
    const char* name_;
    std::atomic<void*> function_ = nullptr;
};

}  // namespace waitscope::record::opencl

// The library's own `name`, for the recorder's calls.
#define WAITSCOPE_CL(name)                                                  \
    ([] {                                                                   \
        static constinit ::waitscope::record::opencl::Real function{#name}; \
        return function.as<decltype(::name)>();                             \
    }())
