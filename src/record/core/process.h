#pragma once

#include <atomic>
#include <climits>

#include "record/core/clock.h"
#include "record/core/journal.h"

namespace waitscope::record {

// The recording of this process. It starts when an adapter first has something to record, so
// launchers and shells, which have the recorder loaded too, leave nothing.
class Process {
public:
    // When the library is loaded.
    void prepare();
    // True if `waitscope record` has asked for a recording.
    bool is_wanted() const { return folder_[0] != '\0'; }
    // The calling thread becomes thread 0. Returns whether the process is being recorded.
    bool start();
    bool is_recording() const { return recording_.load(std::memory_order_relaxed); }
    bool may_map_files() const { return may_map_files_; }

    const Clock& clock() const { return clock_; }

    // Definitions go here before the first event that uses them. If that fails, the recording
    // ends, since later events could not be understood.
    void define(const JournalLines& lines);
    int journal_error() const { return journal_error_.load(std::memory_order_relaxed); }
    void tie_clock();
    void tie_clock_if_due();
    // Tells the user, after the run, why this process was not recorded.
    void leave_note(std::string_view note) const;

    uint32_t add_thread();
    void append_path(Text& path, uint32_t thread, const char* suffix) const;

private:
    void choose_name();
    // Returns the number of the program's arguments that it wrote.
    uint32_t describe(JournalLines& lines) const;
    static void at_exit(int status, void* unused);
    static void in_forked_child();

    char folder_[PATH_MAX] = {};
    char name_[HOST_NAME_MAX + 48] = {};
    bool may_map_files_ = true;
    Clock clock_;
    uint64_t loaded_at_counter_ = 0;
    uint64_t loaded_at_nanoseconds_ = 0;
    std::atomic<bool> started_ = false;
    std::atomic<bool> recording_ = false;
    std::atomic<int> journal_error_ = 0;
    std::atomic<uint32_t> threads_ = 0;
    std::atomic<uint64_t> clock_tied_at_ = 0;
};

extern constinit Process this_process;

}  // namespace waitscope::record
