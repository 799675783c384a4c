#pragma once

#include <atomic>
#include <string>
#include <thread>

#include "base/file.h"
#include "cli/subcommand.h"

namespace waitscope::cli {

// Stops an analysis that outgrows --memory-limit, before the kernel does so without a word.
class MemoryGuard {
public:
    struct Setting {
        uint32_t ranks = 1;
        uint32_t ranks_on_host = 1;
        int exit_status = unusable;  // If it has to end the process.
    };

    struct Task {
        size_t processes = 0;      // As many ranks can share the work.
        double largest_share = 0;  // Of one of them in the events, which cannot be shared out.
        bool is_imported = false;
        bool has_timeline = false;
    };

    // Must be declared last.
    void declare(Arguments& arguments);

    // Before it is started: a folder outside $TMPDIR that must not be left behind.
    void remove_on_stop(const Path& folder) { leftover_ = folder; }

    // Throws an Error if the limit is passed already.
    void start(const Setting& setting);
    void start() { start(Setting()); }
    void stop() { watcher_ = {}; }

    void begin_analysis(const Task& task);
    // Any thread may call it. Throws an Error if the rest cannot fit.
    void note_progress(double fraction);

private:
    void watch(const std::stop_token& stop);
    double shared_need() const;
    std::string complaint() const;

    uint64_t asked_ = 0;
    uint64_t limit_ = UINT64_MAX;
    Setting setting_;
    Path leftover_;
    Task task_;  // The watcher reads it only once there is progress.
    std::atomic<uint64_t> used_before_ = 0;
    std::atomic<uint64_t> used_ = 0;
    std::atomic<uint64_t> used_by_reading_ = 0;
    std::atomic<double> progress_ = 0;
    std::jthread watcher_;
};

}  // namespace waitscope::cli
