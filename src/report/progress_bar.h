#pragma once

#include <chrono>
#include <mutex>
#include <string>

namespace waitscope::report {

// Appears only on a terminal, once the work has taken a while, and is gone when it is done.
class ProgressBar {
public:
    using Duration = std::chrono::milliseconds;

    ProgressBar(int descriptor, std::string label, Duration delay = Duration(500));
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    // Any thread may call this.
    void show(double fraction);

private:
    void draw(const std::string& text) const;

    const int descriptor_;
    const bool is_terminal_;
    const std::string label_;
    std::mutex mutex_;
    std::chrono::steady_clock::time_point next_draw_;
    bool visible_ = false;
};

}  // namespace waitscope::report
