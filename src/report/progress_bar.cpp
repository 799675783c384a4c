#include "report/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace waitscope::report {

ProgressBar::ProgressBar(int descriptor, std::string label, Duration delay)
    : descriptor_(descriptor),
      is_terminal_(::isatty(descriptor) != 0),
      label_(std::move(label)),
      next_draw_(std::chrono::steady_clock::now() + delay) {}

ProgressBar::~ProgressBar() {
    if (visible_) {
        draw(fmt::format("\r{:{}}\r", "", label_.size() + 48));
    }
}

void ProgressBar::show(double fraction) {
    if (!is_terminal_) {
        return;
    }
    const std::unique_lock lock(mutex_, std::try_to_lock);
    const auto now = std::chrono::steady_clock::now();
    if (!lock || now < next_draw_) {
        return;
    }
    next_draw_ = now + Duration(100);
    visible_ = true;
    constexpr size_t cells = 40;
    const double done = std::clamp(fraction, 0.0, 1.0);
    const std::string bar(static_cast<size_t>(done * cells), '#');
    draw(fmt::format("\r{} [{:<{}}] {:3.0f}%", label_, bar, cells, 100 * done));
}

void ProgressBar::draw(const std::string& text) const {
    [[maybe_unused]] const ssize_t ignored = ::write(descriptor_, text.data(), text.size());
}

}  // namespace waitscope::report
