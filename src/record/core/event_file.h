#pragma once

#include <algorithm>

#include "codec/encoder.h"
#include "record/core/open_files.h"
#include "record/core/process.h"
#include "record/layout.h"

namespace waitscope::record {

// Writes one location's events into a chunk that is mapped from its live file, and appends full
// chunks to its event file. A finished event is the kernel's to keep, however the process ends.
//
// Without a chunk, every append fails, and the slow path drops the event.
class EventFile {
public:
    void open(uint32_t thread);
    // Lets the heartbeat find the thread that writes here.
    void belong_to(const Location& location) { open_.location = &location; }
    bool is_open() const { return header_ != nullptr; }

    // OTF2 forbids a location's times to decrease. Some events are written after the fact, and one
    // that would be earlier than the last is given the last one's time.
    template <class Event>
    [[gnu::always_inline]] void write(uint64_t time, const Event& event,
                                      codec::Attributes attributes = {}) {
        time = std::max(time, encoder_.last_time());
        if (encoder_.append(time, event, attributes)) [[likely]] {
            commit();
        } else {
            write_to_next_chunk(time, event, attributes);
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

    // The same for a lock. `holder` points to the kernel's id of the thread that has it.
    void note_lock(const void* holder) {
        open_.holder.store(holder, std::memory_order_relaxed);
        if (header_ != nullptr) {
            header_->pending_count = 0;  // A failed test of a lock has no event to end its note.
        }
        note({trace::pending::Kind::Lock, layout::no_comm, trace::pending::any,
              trace::pending::any});
    }

    layout::Position& position() { return *position_; }

    // Nodes are numbered in this order.
    void add_node(const layout::Node& node);

    // Ends the location's recording, early if there is a reason.
    void stop(int error_number);

private:
    void commit() {
        __atomic_store_n(&header_->committed, chunk_start_ + encoder_.used(), __ATOMIC_RELEASE);
    }

    template <class Event>
    [[gnu::noinline, gnu::cold]] void write_to_next_chunk(uint64_t time, Event event,
                                                          codec::Attributes attributes) {
        if (is_open() && flush_chunk() && encoder_.append(time, event, attributes)) {
            commit();
        }
    }

    int create_live_file();
    bool flush_chunk();
    void start_next_chunk();

    codec::ChunkEncoder<> encoder_;
    layout::LiveHeader* header_ = nullptr;
    layout::Position* position_ = &position_without_file_;
    uint64_t chunk_start_ = 0;
    OpenFile open_;
    layout::Position position_without_file_;
};

}  // namespace waitscope::record
