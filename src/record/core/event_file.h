#pragma once

#include <algorithm>

#include "codec/encoder.h"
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

    // Nodes are numbered in this order.
    void add_node(const layout::Node& node);

    // Ends the location's recording, early if there is a reason.
    void stop(int error_number);

    // Saves what the locations that do not map their files, and are still open, have recorded.
    static void save_unmapped();
    static void forget_unmapped();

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
    int save_live_file() const;

    codec::ChunkEncoder<> encoder_;
    layout::LiveHeader* header_ = nullptr;
    uint64_t chunk_start_ = 0;
    uint32_t thread_ = 0;
};

}  // namespace waitscope::record
