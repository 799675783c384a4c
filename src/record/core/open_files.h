#pragma once

#include <atomic>
#include <mutex>

#include "record/layout.h"
#include "record/system/spin_lock.h"

// The live files of this process that are open, for the heartbeat and for the process's end.
namespace waitscope::record {

class Location;

struct OpenFile {
    // Writes a file that is not mapped. Returns 0 or an errno.
    int save(const layout::LiveHeader& as);
    uint8_t* chunk() const { return reinterpret_cast<uint8_t*>(header) + layout::live_header_size; }

    layout::LiveHeader* header = nullptr;
    uint32_t thread = 0;
    const Location* location = nullptr;  // None for a device log.
    // While the thread waits for a lock: where the kernel's id of its holder can be read.
    std::atomic<const void*> holder = nullptr;
    uint64_t saved_until = 0;      // As `committed` counts.
    uint64_t published_at = 0;     // In monotonic nanoseconds.
    uint64_t published_state = 0;  // A hash of what it said then.
    uintptr_t sighted_place = 0;
    OpenFile* previous = nullptr;
    OpenFile* next = nullptr;
};

// Those functions that do not take the lock need it, but for `forget`. While it is held, no file is
// closed, no file that is not mapped changes its chunk, and no recorded thread ends.
class OpenFiles {
public:
    void add(OpenFile& file);
    void remove(OpenFile& file);
    OpenFile* first() const { return first_; }

    // Takes the lock for one file at a time, so that the program is never held up for long. After
    // each, it goes on if go_on() says so, which runs without the lock. Only one thread may do
    // this.
    template <class Visit, class GoOn>
    void visit_patiently(Visit&& visit, GoOn&& go_on) {
        for (bool is_first = true; is_first || go_on(); is_first = false) {
            const std::lock_guard guard(lock);
            OpenFile* file = is_first ? first_ : next_to_visit_;
            if (file == nullptr || is_final_) {
                return;
            }
            next_to_visit_ = file->next;
            visit(*file);
        }
    }

    // For a thread that ends. If a fault has ended it inside the recorder, it may hold the lock
    // itself, and so it waits only for a while.
    template <class Work>
    void with_lock_at_end(bool was_busy, Work&& work) {
        constexpr int most_yields = 10'000;
        for (int yields = 0; !lock.try_lock() && !(was_busy && yields == most_yields); ++yields) {
            sched_yield();
        }
        work();
        lock.unlock();
    }

    // The process ends. Saves the files that are not mapped, and keeps them from being visited.
    void save_for_good();
    // In a forked child.
    void forget();

    SpinLock lock;

private:
    OpenFile* first_ = nullptr;
    OpenFile* next_to_visit_ = nullptr;
    bool is_final_ = false;
};

extern constinit OpenFiles open_files;

}  // namespace waitscope::record
