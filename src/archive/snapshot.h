#pragma once

#include <map>

#include "archive/live_header.h"
#include "archive/recording_folder.h"

namespace waitscope::archive {

// A recording at one moment. It may be running, and nothing in it is changed.
class Snapshot {
public:
    explicit Snapshot(const RecordingFolder& folder);

    bool is_running() const { return is_running_; }
    // Nothing has been recorded so far.
    bool is_empty() const { return journals_.empty(); }
    // Where files are not mapped, the first come only with the heartbeat.
    bool has_events() const;
    // For each host with living processes: by how many seconds the oldest news of them is behind.
    const std::map<std::string, double>& ages() const { return ages_; }
    // Since any living thread has made progress, as far as there is news of them. None if there is
    // no such thread.
    std::optional<double> seconds_without_progress() const;

    // Each of these makes an archive in an empty folder.
    // All events up to the latest time until which those of all living processes can be read.
    void write_whole(const Path& folder) const;
    // Only where each thread is. That takes no longer for a long run than for a short one.
    void write_positions(const Path& folder) const;
    // The last events of a few of the processes. Returns of how many, which is 0 for a summary.
    uint32_t write_recent(const Path& folder) const;

private:
    struct Process {
        std::vector<ThreadState> threads;
        ThreadState device_log;
    };

    void judge_lives(uint64_t now);
    // Of a living process. Returns the Unix time until which the state of all its threads is known.
    uint64_t date_threads(size_t index, const record::layout::Heartbeat& latest,
                          const ClockReading& now);
    // Starts a copy in which no process goes on after `end_`.
    std::vector<Journal> journals_until_end(const Path& folder) const;
    void unify_copy(const std::vector<Journal>& copies, const Path& folder, const char* kind) const;

    RecordingFolder folder_;
    std::vector<Journal> journals_;
    std::vector<Process> processes_;  // One for each journal.
    std::map<std::string, double> ages_;
    uint64_t end_ = 0;  // In nanoseconds of Unix time.
    bool is_running_ = false;
};

}  // namespace waitscope::archive
