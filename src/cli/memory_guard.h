#pragma once

#include <string>
#include <thread>

#include "cli/subcommand.h"
#include "store/store.h"

namespace waitscope::cli {

// Turns --memory-limit into a budget for the analysis's tables. If what cannot go to disk outgrows
// the limit, it ends the process with a message, before the kernel does so without one.
class MemoryGuard {
public:
    struct Setting {
        uint32_t ranks_on_host = 1;
        int exit_status = unusable;  // If it has to end the process.
    };

    // Must be declared last.
    void declare(Arguments& arguments);

    // Before it is started: a folder outside $TMPDIR that must not be left behind.
    void remove_on_stop(const Path& folder) { leftover_ = folder; }

    // Throws an Error if the limit is passed already.
    void start(const Setting& setting);
    void start() { start(Setting()); }
    void stop() { watcher_ = {}; }

    // Of what is left of the limit now.
    store::Budget budget() const { return store::Budget::within(limit_); }

private:
    void watch(const std::stop_token& stop) const;
    std::string complaint() const;

    uint64_t asked_ = 0;
    uint64_t limit_ = UINT64_MAX;
    Setting setting_;
    Path leftover_;
    std::jthread watcher_;
};

}  // namespace waitscope::cli
