#pragma once

#include <fmt/core.h>

#include "timing.h"

namespace waitscope::bench {

inline constexpr uint64_t ring_events = 16'000'000;

// Generated in a process of its own: a child's peak of memory starts at that of its parent.
class Trace {
public:
    Trace(const Path& scratch, const std::string& kind, uint32_t width, uint64_t length)
        : directory_(scratch / fmt::format("{}-{}-{}", kind, width, length)) {
        run({"/proc/self/exe", kind, directory_, std::to_string(width), std::to_string(length)},
            scratch);
    }
    // A default recording of a command.
    Trace(const Path& scratch, const Command& command) : directory_(scratch / "recorded") {
        run(Command{WAITSCOPE, "record", "-o", directory_, "--"} + command, scratch);
    }
    Trace(const Trace&) = delete;
    ~Trace() {
        std::error_code ignored;
        std::filesystem::remove_all(directory_, ignored);
    }

    const Path& directory() const { return directory_; }
    Command read() const { return {"/proc/self/exe", "read", directory_ / "traces.otf2"}; }
    Command analyze() const {
        return {"prlimit", "--nofile=256", WAITSCOPE, "analyze", "--threads", "2", directory_};
    }

private:
    Path directory_;
};

inline void time_ratio(Scorecard& scorecard, const std::string& what, const Run& run,
                       const Run& base, double limit) {
    scorecard.at_most(what, run.seconds / base.seconds, limit,
                      fmt::format("{:.3f} s / {:.3f} s", run.seconds, base.seconds));
}

}  // namespace waitscope::bench
