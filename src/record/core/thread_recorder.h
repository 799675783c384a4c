#pragma once

#include <atomic>

#include "codec/encoder.h"
#include "record/core/process.h"
#include "record/layout.h"

namespace waitscope::record {

// Writes one thread's events into a chunk that is mapped from its live file, and appends full
// chunks to its event file. A finished event is the kernel's to keep, however the process ends.
//
// Without a chunk, every append fails; the slow path then opens the files, or drops the event.
class ThreadRecorder {
public:
    // Never earlier than the last time that it gave, even if the thread has changed cores.
    uint64_t now() {
        const uint64_t time = this_process.clock().now();
        latest_ = time > latest_ ? time : latest_;
        return latest_;
    }

    template <class Event>
    [[gnu::always_inline]] void write(uint64_t time, const Event& event) {
        if (encoder_.append(time, event)) [[likely]] {
            commit();
        } else {
            write_to_next_chunk(time, event);
        }
    }

    // Says what the call that is about to block waits for. No event may come before it blocks.
    [[gnu::always_inline]] void note(const layout::Pending& pending) {
        if (header_ == nullptr) [[unlikely]] {
            return;
        }
        const uint64_t count =
            header_->pending_at == header_->committed ? header_->pending_count : 0;
        if (count < layout::most_pending) {
            header_->pending[count] = pending;
            header_->pending_count = count + 1;
            __atomic_store_n(&header_->pending_at, header_->committed, __ATOMIC_RELEASE);
        }
    }

    // Unique in the process, and short for its first thread.
    uint64_t new_request_id() { return (uint64_t{thread_} << 40) | ++requests_; }

    // These three end the thread's recording.
    void close(int64_t exit_status);
    void stop(int error_number);
    void forget();

    // Saves what the threads that do not map their files, and are still running, have recorded.
    static void save_unmapped();

private:
    enum class State : uint8_t { Unopened, Open, Ended };

    void commit() {
        __atomic_store_n(&header_->committed, chunk_start_ + encoder_.used(), __ATOMIC_RELEASE);
    }

    template <class Event>
    [[gnu::noinline, gnu::cold]] void write_to_next_chunk(uint64_t time, Event event) {
        if (make_room() && encoder_.append(time, event)) {
            commit();
        }
    }

    bool make_room();
    bool open();
    int create_live_file();
    bool flush_chunk();
    int save_live_file() const;

    codec::ChunkEncoder<> encoder_;
    layout::LiveHeader* header_ = nullptr;
    uint64_t chunk_start_ = 0;
    uint64_t latest_ = 0;
    uint64_t requests_ = 0;
    uint32_t thread_ = 0;
    State state_ = State::Unopened;
};

extern constinit thread_local ThreadRecorder this_thread;

}  // namespace waitscope::record
