#include "cli/memory_guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/common.h"
#include "cli/values.h"

namespace waitscope::cli {
namespace {

constexpr double share_of_available = 0.9;
// Past this while events are still read, the later passes cannot fit.
constexpr double share_for_reading = 0.9;
// An analysis peaks at up to this much of what it holds when it has read all events.
constexpr double growth_after_reading = 2.5;
constexpr double least_growth = 1.25;
// For MPI itself, and the buffers of an exchange.
constexpr double overhead_of_a_rank = 24 << 20;

}  // namespace

void MemoryGuard::declare(Arguments& arguments) {
    arguments.add_variables();
    arguments.parsed("--memory-limit", "SIZE",
                     "Stop before analysing takes more (default: 90% of what is free)",
                     [&](const std::string& text) { return parse_size(text, asked_); });
}

void MemoryGuard::start(const Setting& setting) {
    stop();
    setting_ = setting;
    const double own_share = static_cast<double>(available_memory()) / setting.ranks_on_host;
    limit_ =
        asked_ > 0 ? asked_ : used_memory() + static_cast<uint64_t>(share_of_available * own_share);
    if (used_memory() > limit_) {
        throw Error(complaint());
    }
    watcher_ = std::jthread([this](const std::stop_token& token) { watch(token); });
}

void MemoryGuard::begin_analysis(const Task& task) {
    progress_ = 0;
    task_ = task;
    used_before_ = used_by_reading_ = used_ = used_memory();
}

// An Error unwinds in order, and ends all ranks with one message.
void MemoryGuard::note_progress(double fraction) {
    progress_ = fraction;
    if (fraction >= analysis::progress_after_reading) {
        return;
    }
    used_by_reading_ = used_.load();
    if (static_cast<double>(used_) > share_for_reading * static_cast<double>(limit_)) {
        throw Error(complaint());
    }
}

void MemoryGuard::watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stop.stop_requested()) {
        used_ = used_memory();
        if (used_ > limit_) {
            tell(complaint());
            remove_temporaries_for_good();
            std::error_code ignored;
            std::filesystem::remove_all(leftover_, ignored);
            std::_Exit(setting_.exit_status);
        }
        // No machine fills its memory faster than 100 MB in a millisecond.
        const uint64_t pause = std::clamp<uint64_t>((limit_ - used_) / 100'000'000, 2, 50);
        stopped.wait_for(lock, stop, std::chrono::milliseconds(pause), [] { return false; });
    }
}

// Every rank holds the definitions, and only the rest is shared out.
double MemoryGuard::shared_need() const {
    const auto growth_to = [&](uint64_t used) {
        return static_cast<double>(used - std::min<uint64_t>(used, used_before_));
    };
    const double read = std::min(progress_ / analysis::progress_after_reading, 1.0);
    const double own = std::max(growth_after_reading * growth_to(used_by_reading_),
                                least_growth * growth_to(used_));
    return own / read / std::max(task_.largest_share, 1.0 / setting_.ranks);
}

std::string MemoryGuard::complaint() const {
    const auto limit = static_cast<double>(limit_);
    const auto fixed = static_cast<double>(used_before_);
    const std::string start =
        fmt::format("the memory limit of {} is too small", size_phrase(limit));
    if (progress_ == 0 || fixed > limit / 2) {
        return start + " even to open this input, on any number of ranks";
    }
    if (progress_ >= analysis::progress_after_causes) {
        return start + " for the result, which one process holds on any number of ranks";
    }
    const double shared = shared_need();
    const double room = std::max(limit - fixed - overhead_of_a_rank, limit / 8);
    const double ranks = std::max(std::ceil(shared / room), setting_.ranks + 1.0);
    const double indivisible = shared * task_.largest_share;
    if (ranks > static_cast<double>(task_.processes) || indivisible > room) {
        return fmt::format("{}: even on {}, as many as the trace has, one may need {}", start,
                           counted(task_.processes, "rank"),
                           size_phrase(limit - room + indivisible));
    }
    return fmt::format(
        "{0}: this may need {1}; about {2} ranks with that limit each would do{3}, as in "
        "mpirun -n {2} waitscope analyze {4}",
        start, size_phrase(fixed + shared), ranks,
        task_.has_timeline ? " for a result without a timeline" : "",
        task_.is_imported ? "DIR, after waitscope import FILE... -o DIR" : "TRACE");
}

}  // namespace waitscope::cli
