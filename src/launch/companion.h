#pragma once

#include <sys/types.h>

#include <functional>

namespace waitscope::launch {

// Runs a function beside the command, in a process of its own so that nothing in it can harm the
// run. The process is ended with the object. Must be made before any thread is started.
class Companion {
public:
    explicit Companion(const std::function<void()>& work);
    Companion(const Companion&) = delete;
    Companion& operator=(const Companion&) = delete;
    ~Companion();

private:
    pid_t process_;
};

}  // namespace waitscope::launch
