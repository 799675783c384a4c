#include "record/core/event_file.h"

#include <unistd.h>

#include <utility>

namespace waitscope::record {
namespace {

// The unused end of an unmapped header links it into a list, which only ever grows. So its pages
// are emptied in the end, but not given back.
struct Unmapped {
    layout::LiveHeader header;
    Unmapped* next;
    uint32_t thread;
};

constinit std::atomic<Unmapped*> unmapped_threads = nullptr;

void enlist(layout::LiveHeader* header, uint32_t thread) {
    auto* entry = reinterpret_cast<Unmapped*>(header);
    entry->thread = thread;
    entry->next = unmapped_threads.load();
    while (!unmapped_threads.compare_exchange_weak(entry->next, entry)) {
    }
}

// The header goes last, since it says how much of the rest is valid.
int save(const layout::LiveHeader& header, const uint8_t* chunk, uint32_t thread) {
    Text path;
    this_process.append_path(path, thread, layout::live_suffix);
    const int error = write_file_at(path.c_str(), layout::live_header_size, chunk,
                                    header.committed % layout::chunk_size);
    return error != 0 ? error : write_file_at(path.c_str(), 0, &header, sizeof(header));
}

uint8_t* chunk_after(layout::LiveHeader* header) {
    return reinterpret_cast<uint8_t*>(header) + layout::live_header_size;
}

}  // namespace

void EventFile::open(uint32_t thread) {
    const Unnoticed unnoticed;
    thread_ = thread;
    if (const int error = this_process.is_recording() ? create_live_file() : 0) {
        header_ = nullptr;
        complain("has a thread that goes on unrecorded", error);
    } else if (is_open()) {
        encoder_ = codec::ChunkEncoder<>({chunk_after(header_), layout::chunk_size});
    }
}

int EventFile::create_live_file() {
    Text path;
    this_process.append_path(path, thread_, layout::live_suffix);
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
    header_ = static_cast<layout::LiveHeader*>(memory);
    header_->is_mapped = is_mapped ? 1 : 0;
    header_->version = layout::version;
    if (!is_mapped) {
        enlist(header_, thread_);
    }
    return save_live_file();
}

// Only a live file that is not mapped needs saving.
int EventFile::save_live_file() const {
    return header_->is_mapped != 0 ? 0 : save(*header_, chunk_after(header_), thread_);
}

void EventFile::save_unmapped() {
    const Unnoticed unnoticed;
    for (Unmapped* entry = unmapped_threads.load(); entry != nullptr; entry = entry->next) {
        layout::LiveHeader header = entry->header;
        if (std::exchange(header.is_closed, 1) == 0) {
            save(header, chunk_after(&entry->header), entry->thread);
        }
    }
}

void EventFile::forget_unmapped() {
    unmapped_threads = nullptr;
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
        this_process.append_path(path, thread_, layout::nodes_suffix);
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
        this_process.append_path(path, thread_, layout::events_suffix);
        const std::span<const uint8_t> chunk = encoder_.seal();
        error = write_file_at(path.c_str(), chunk_start_, chunk.data(), chunk.size());
    }
    if (error != 0) {
        stop(error);
        return false;
    }
    chunk_start_ += layout::chunk_size;
    __atomic_store_n(&header_->committed, chunk_start_, __ATOMIC_RELEASE);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    encoder_.start_next_chunk();
    save_live_file();
    this_process.tie_clock_if_due();
    return true;
}

void EventFile::stop(int error_number) {
    if (is_open()) {
        const Unnoticed unnoticed;
        header_->stop_error = error_number;
        header_->is_closed = 1;
        const size_t size = layout::live_header_size + encoder_.used();
        save_live_file();
        if (header_->is_mapped != 0) {
            PageMemory::release(header_, layout::live_file_size);
        } else {
            PageMemory::discard(chunk_after(header_), layout::chunk_size);
        }
        // Thousands of short-lived threads should not keep a whole chunk of the disk each.
        Text path;
        this_process.append_path(path, thread_, layout::live_suffix);
        [[maybe_unused]] const int ignored = ::truncate(path.c_str(), static_cast<off_t>(size));
    }
    encoder_ = {};
    header_ = nullptr;
}

}  // namespace waitscope::record
