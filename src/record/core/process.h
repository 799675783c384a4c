#pragma once

#include <sys/types.h>

#include <atomic>
#include <climits>

#include "record/core/journal.h"
#include "record/settings.h"
#include "record/system/clock.h"

namespace waitscope::record {

// The recording of this process. It starts when an adapter first has something to record, so
// launchers and shells, which have the recorder loaded too, leave nothing.
class Process {
public:
    // Reads the settings. Any call may be the first, since other libraries' constructors make some.
    void prepare();
    // True if `waitscope record` has asked for a recording.
    bool is_wanted() const { return folder_[0] != '\0'; }
    // Returns whether the process is being recorded.
    bool start();
    bool is_recording() const {
        return recording_.load(std::memory_order_relaxed) && !is_unknown_child();
    }
    // Until this is called, the archive leaves the process out.
    void note_parallelism();
    bool is_parallel() const { return is_parallel_; }
    // A forked child does more than prepare an exec. The archive then keeps it, and its parent.
    void note_work_for_parent();
    // In a forked child, which may start a recording of its own.
    void start_over();
    // A child in which `start_over` has not run: other fork handlers come first, and _Fork and
    // clone run none. Nothing is recorded in it.
    bool is_unknown_child() const { return fork_mark_ != nullptr && *fork_mark_ == 0; }
    // Also false in a child that shares its parent's memory, as after vfork.
    bool is_this_process() const;
    // Is another number in a child.
    uint32_t life() const { return life_ + (is_unknown_child() ? 1 : 0); }
    bool is_forked() const { return life() > 0; }
    // The program has started a child process.
    void note_child();

    pid_t id() const { return id_; }
    pid_t parent_id() const { return parent_id_; }
    const Settings& settings() const { return settings_; }
    const Clock& clock() const { return clock_; }
    uint64_t loaded_at() const {
        return clock_.uses_counter() ? loaded_at_counter_ : loaded_at_nanoseconds_;
    }
    uint32_t argument_count() const { return arguments_; }

    // Definitions go here before the first event that uses them. If that fails, the recording
    // ends, since later events could not be understood.
    void define(const JournalLines& lines);
    int journal_error() const { return journal_error_.load(std::memory_order_relaxed); }
    void tie_clock();
    void tie_clock_if_due();
    // Says once that something is missing from the recording.
    void report_loss(std::atomic<bool>& is_reported, std::string_view what);
    // Tells the user after the run. It needs no recording of this process's own.
    void note_unrecorded_program(std::string_view name, std::string_view why) const;

    uint32_t add_thread();
    uint32_t new_comm_ref() { return next_comm_++; }
    uint32_t new_file_ref() { return next_file_++; }
    uint32_t new_counter_ref() { return next_counter_++; }
    void append_path(Text& path, uint32_t thread, const char* suffix) const;
    // Returns 0, or why no more may be written.
    int claim_space(uint64_t bytes);
    void return_space(uint64_t bytes) { written_ -= bytes; }

    void set_rank(uint32_t rank, uint32_t size);
    int64_t rank() const { return rank_; }  // Negative before MPI_Init.
    uint32_t ranks() const { return ranks_; }
    void set_paused(bool is_paused);
    bool is_paused() const { return is_paused_; }

    // Changes with whatever threads have cached: the libraries, the rank, or being paused.
    uint32_t epoch() const { return epoch_.load(std::memory_order_relaxed); }
    uint32_t code_epoch() const { return code_epoch_.load(std::memory_order_relaxed); }
    void invalidate_code();

private:
    void choose_name();
    void describe(JournalLines& lines);
    void list_command(JournalLines& lines);
    void list_ancestors(JournalLines& lines) const;
    void note_birth();

    Clock clock_;
    std::atomic<uint32_t> epoch_ = 1;
    std::atomic<uint32_t> code_epoch_ = 0;
    Settings settings_;
    char folder_[PATH_MAX] = {};
    char name_[HOST_NAME_MAX + 48] = {};
    uint64_t loaded_at_counter_ = 0;
    uint64_t loaded_at_nanoseconds_ = 0;
    uint64_t started_at_ = 0;  // In monotonic nanoseconds.
    uint32_t arguments_ = 0;
    uint32_t life_ = 0;
    pid_t id_ = 0;
    pid_t parent_id_ = 0;
    uint8_t* fork_mark_ = nullptr;  // Points to a 1 that the kernel clears in a child.
    std::atomic<uint32_t> children_ = 0;
    std::atomic<int64_t> rank_ = -1;
    std::atomic<uint32_t> ranks_ = 1;
    std::atomic<bool> started_ = false;
    std::atomic<bool> recording_ = false;
    std::atomic<bool> is_parallel_ = false;
    std::atomic<bool> is_worker_ = false;
    std::atomic<bool> is_paused_ = false;
    std::atomic<int> journal_error_ = 0;
    std::atomic<uint32_t> threads_ = 0;
    std::atomic<uint32_t> next_comm_ = 0;
    std::atomic<uint32_t> next_file_ = 0;
    std::atomic<uint32_t> next_counter_ = 0;
    std::atomic<uint64_t> clock_tied_at_ = 0;
    std::atomic<uint64_t> written_ = 0;
    std::atomic<uint64_t> unchecked_until_ = 0;
};

inline constexpr uint32_t most_arguments = 64;

extern constinit Process this_process;

}  // namespace waitscope::record
