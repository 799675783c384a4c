#include "cli/memory_guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/common.h"
#include "cli/values.h"

namespace waitscope::cli {
namespace {

constexpr double share_of_available = 0.9;

}  // namespace

void MemoryGuard::declare(Arguments& arguments) {
    arguments.add_variables();
    arguments.parsed("--memory-limit", "SIZE",
                     "Keep the rest in $TMPDIR (default: 90% of what is free)",
                     [&](const std::string& text) { return parse_size(text, asked_); });
}

void MemoryGuard::start(const Setting& setting) {
    stop();
    setting_ = setting;
    const double own_share = static_cast<double>(available_memory()) / setting.ranks_on_host;
    const uint64_t used = resident_memory().anonymous;
    limit_ = asked_ > 0 ? asked_ : used + static_cast<uint64_t>(share_of_available * own_share);
    if (used > limit_) {
        throw Error(complaint());
    }
    watcher_ = std::jthread([this](const std::stop_token& token) { watch(token); });
}

void MemoryGuard::watch(const std::stop_token& stop) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stop.stop_requested()) {
        const uint64_t used = resident_memory().anonymous;
        if (used > limit_) {
            tell(complaint());
            remove_temporaries_for_good();
            std::error_code ignored;
            std::filesystem::remove_all(leftover_, ignored);
            std::_Exit(setting_.exit_status);
        }
        // No machine fills its memory faster than 100 MB in a millisecond.
        const uint64_t pause = std::clamp<uint64_t>((limit_ - used) / 100'000'000, 2, 50);
        stopped.wait_for(lock, stop, std::chrono::milliseconds(pause), [] { return false; });
    }
}

std::string MemoryGuard::complaint() const {
    return fmt::format(
        "the memory limit of {} is too small for what cannot be kept on disk: the definitions, the "
        "open calls and the result",
        size_phrase(static_cast<double>(limit_)));
}

}  // namespace waitscope::cli
