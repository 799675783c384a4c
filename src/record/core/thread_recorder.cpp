#include "record/core/thread_recorder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <utility>

namespace waitscope::record {

constinit thread_local ThreadRecorder this_thread;

namespace {

constexpr int64_t unknown_exit_status = INT64_MAX;

void close_when_thread_ends() {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static pthread_key_t key;
    static bool has_key = false;
    pthread_once(&once, [] {
        const auto close = [](void* /*value*/) { this_thread.close(unknown_exit_status); };
        has_key = pthread_key_create(&key, close) == 0;
    });
    if (has_key) {
        pthread_setspecific(key, &this_thread);
    }
}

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

void* map_shared(int descriptor) {
    void* memory =
        ::mmap(nullptr, layout::live_file_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED) {
        return nullptr;
    }
    ::madvise(memory, layout::live_file_size, MADV_DONTFORK);
    return memory;
}

}  // namespace

bool ThreadRecorder::make_room() {
    if (state_ == State::Ended || (state_ == State::Unopened && !this_process.is_recording())) {
        return false;
    }
    const Unnoticed unnoticed;
    if (!this_process.is_recording()) {
        stop(this_process.journal_error());
        return false;
    }
    return state_ == State::Unopened ? open() : flush_chunk();
}

bool ThreadRecorder::open() {
    thread_ = this_process.add_thread();
    if (!this_process.is_recording()) {
        return false;
    }
    if (const int error = create_live_file()) {
        state_ = State::Ended;
        complain("has a thread that goes on unrecorded", error);
        return false;
    }
    encoder_ = codec::ChunkEncoder<>({chunk_after(header_), layout::chunk_size});
    state_ = State::Open;
    close_when_thread_ends();
    return true;
}

int ThreadRecorder::create_live_file() {
    Text path;
    this_process.append_path(path, thread_, layout::live_suffix);
    if (const int error = check_size_limit(layout::live_file_size)) {
        return error;
    }
    const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return errno;
    }
    // The lock lasts as long as the mapping does: it tells a live recording from a killed one.
    ::flock(descriptor, LOCK_SH | LOCK_NB);
    // A store to a block that the disk cannot supply would raise SIGBUS.
    int error = EINTR;
    while (error == EINTR) {
        error = ::posix_fallocate(descriptor, 0, layout::live_file_size);
    }
    if (error == ENOSPC || error == EDQUOT) {
        ::close(descriptor);
        return error;
    }
    void* memory = error == 0 && this_process.may_map_files() ? map_shared(descriptor) : nullptr;
    const bool is_mapped = memory != nullptr;
    ::close(descriptor);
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
int ThreadRecorder::save_live_file() const {
    return header_->is_mapped != 0 ? 0 : save(*header_, chunk_after(header_), thread_);
}

void ThreadRecorder::save_unmapped() {
    const Unnoticed unnoticed;
    for (Unmapped* entry = unmapped_threads.load(); entry != nullptr; entry = entry->next) {
        layout::LiveHeader header = entry->header;
        if (std::exchange(header.is_closed, 1) == 0) {
            save(header, chunk_after(&entry->header), entry->thread);
        }
    }
}

// Until `committed` moves on, the live file still holds this chunk, so a kill at any moment leaves
// each event in exactly one place that counts.
bool ThreadRecorder::flush_chunk() {
    Text path;
    this_process.append_path(path, thread_, layout::events_suffix);
    const std::span<const uint8_t> chunk = encoder_.seal();
    if (const int error = write_file_at(path.c_str(), chunk_start_, chunk.data(), chunk.size())) {
        stop(error);
        return false;
    }
    chunk_start_ += layout::chunk_size;
    __atomic_store_n(&header_->committed, chunk_start_, __ATOMIC_RELEASE);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    encoder_.start_next_chunk();
    save_live_file();
    this_process.tie_clock_if_due();
    return state_ == State::Open;
}

void ThreadRecorder::close(int64_t exit_status) {
    if (state_ == State::Open && thread_ == 0) {
        write(now(), trace::ProgramEnd{exit_status});
    }
    stop(0);
}

void ThreadRecorder::stop(int error_number) {
    if (state_ == State::Open) {
        const Unnoticed unnoticed;
        header_->stop_error = error_number;
        header_->is_closed = 1;
        const size_t size = layout::live_header_size + encoder_.used();
        save_live_file();
        if (header_->is_mapped != 0) {
            ::munmap(header_, layout::live_file_size);
        } else {
            ::madvise(chunk_after(header_), layout::chunk_size, MADV_DONTNEED);
        }
        // Thousands of short-lived threads should not keep a whole chunk of the disk each.
        Text path;
        this_process.append_path(path, thread_, layout::live_suffix);
        [[maybe_unused]] const int ignored = ::truncate(path.c_str(), static_cast<off_t>(size));
    }
    forget();
}

void ThreadRecorder::forget() {
    encoder_ = {};
    header_ = nullptr;
    state_ = State::Ended;
}

}  // namespace waitscope::record
