#include "record/core/event_file.h"

#include <unistd.h>

#include <utility>

namespace waitscope::record {

void EventFile::open(uint32_t thread) {
    const Unnoticed unnoticed;
    open_.thread = thread;
    if (const int error = this_process.is_recording() ? create_live_file() : 0) {
        header_ = nullptr;
        complain("has a thread that goes on unrecorded", error);
    } else if (is_open()) {
        encoder_ = codec::ChunkEncoder<>({open_.chunk(), layout::chunk_size});
        position_ = &(header_->position = {});
        const std::lock_guard guard(open_files.lock);
        open_files.add(open_);
    }
}

int EventFile::create_live_file() {
    Text path;
    this_process.append_path(path, open_.thread, layout::live_suffix);
    int error = 0;
    void* memory = create_mapped_file(path.c_str(), layout::live_file_size,
                                      this_process.settings().maps_files != 0, error);
    if (error != 0) {
        return error;
    }
    const bool is_mapped = memory != nullptr;
    if (!is_mapped) {
        memory = PageMemory::allocate(layout::live_file_size);
    }
    if (memory == nullptr) {
        return ENOMEM;
    }
    open_.header = header_ = static_cast<layout::LiveHeader*>(memory);
    header_->is_mapped = is_mapped ? 1 : 0;
    header_->version = layout::version;
    return is_mapped ? 0 : open_.save(*header_);
}

void EventFile::add_node(const layout::Node& node) {
    if (!is_open()) {
        return;
    }
    const uint64_t count = header_->node_count + 1;
    header_->nodes[(count - 1) % layout::live_nodes] = node;
    if (count % layout::live_nodes == 0) {
        const Unnoticed unnoticed;
        Text path;
        this_process.append_path(path, open_.thread, layout::nodes_suffix);
        const uint64_t offset = (count - layout::live_nodes) * sizeof(node);
        if (const int error =
                write_file_at(path.c_str(), offset, header_->nodes, sizeof(header_->nodes))) {
            stop(error);
            return;
        }
    }
    __atomic_store_n(&header_->node_count, count, __ATOMIC_RELEASE);
}

// Until `committed` moves on, the live file still holds this chunk, so a kill at any moment leaves
// each event in exactly one place that counts.
bool EventFile::flush_chunk() {
    const Unnoticed unnoticed;
    int error = this_process.is_recording() ? this_process.claim_space(layout::chunk_size)
                                            : this_process.journal_error();
    if (error == 0) {
        Text path;
        this_process.append_path(path, open_.thread, layout::events_suffix);
        const std::span<const uint8_t> chunk = encoder_.seal();
        error = write_file_at(path.c_str(), chunk_start_, chunk.data(), chunk.size());
    }
    if (error != 0) {
        stop(error);
        return false;
    }
    start_next_chunk();
    this_process.tie_clock_if_due();
    return true;
}

void EventFile::start_next_chunk() {
    const bool is_saved_by_hand = header_->is_mapped == 0;
    if (is_saved_by_hand) {
        open_files.lock.lock();
    }
    chunk_start_ += layout::chunk_size;
    __atomic_store_n(&header_->committed, chunk_start_, __ATOMIC_RELEASE);
    // Another process may be reading the chunk, and tells by `committed` whether it was in time.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    encoder_.start_next_chunk();
    if (is_saved_by_hand) {
        open_.save(*header_);
        open_files.lock.unlock();
    }
}

void EventFile::stop(int error_number) {
    if (is_open()) {
        const Unnoticed unnoticed;
        {
            const std::lock_guard guard(open_files.lock);
            open_files.remove(open_);
        }
        position_ = &position_without_file_;
        header_->stop_error = error_number;
        header_->is_closed = 1;
        const size_t size = layout::live_header_size + encoder_.used();
        if (header_->is_mapped == 0) {
            open_.save(*header_);
        }
        PageMemory::release(header_, layout::live_file_size);
        // Thousands of short-lived threads should not keep a whole chunk of the disk each.
        Text path;
        this_process.append_path(path, open_.thread, layout::live_suffix);
        [[maybe_unused]] const int ignored = ::truncate(path.c_str(), static_cast<off_t>(size));
    }
    encoder_ = {};
    header_ = nullptr;
}

}  // namespace waitscope::record
