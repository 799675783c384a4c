#include "record/core/beat.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/core/thread.h"
#include "record/system/memory_reader.h"

namespace waitscope::record {
namespace {

// In nanoseconds.
constexpr uint64_t millisecond = 1'000'000;
constexpr uint64_t shortest_stall = 1000 * millisecond;

// Publishing a mapped file makes its thread's next event wait for the file system. So that of a
// thread that moves is published only in one of this many intervals.
constexpr uint64_t intervals_while_moving = 10;

// All ranks together ask the file system for about a thousand writes a second at most.
uint64_t interval_of_publishing() {
    return std::max<uint64_t>(1000, this_process.ranks()) * millisecond;
}

uint32_t thread_with_id(pid_t id) {
    for (const OpenFile* file = open_files.first(); id != 0 && file != nullptr; file = file->next) {
        const Thread* owner = file->location != nullptr ? file->location->owner() : nullptr;
        if (owner != nullptr && owner->id() == id) {
            return file->thread;
        }
    }
    return trace::pending::any;
}

// A lock may pass through many hands while a thread waits for it. Returns whether it has.
bool update_holder(const OpenFile& file) {
    layout::LiveHeader& header = *file.header;
    const uint64_t committed = __atomic_load_n(&header.committed, __ATOMIC_ACQUIRE);
    if (header.pending_at != committed || header.pending[0].kind != trace::pending::Kind::Lock) {
        return false;
    }
    const auto holder = reinterpret_cast<uintptr_t>(file.holder.load());
    const uint32_t thread = thread_with_id(MemoryReader(true).read<pid_t>(holder));
    return __atomic_load_n(&header.committed, __ATOMIC_ACQUIRE) == committed &&
           std::exchange(header.pending[0].peer, thread) != thread;
}

}  // namespace

void Beat::take(const std::atomic<uint32_t>& must_stop) {
    now_ = this_process.clock().reading();
    interval_ = interval_of_publishing();
    const bool may_publish = now_.monotonic_nanoseconds + pause / 2 >= published_at_ + interval_;
    published_at_ = may_publish ? now_.monotonic_nanoseconds : published_at_;
    has_published_a_stall_ = false;
    open_files.visit_patiently([&](OpenFile& file) { look_at(file, may_publish); },
                               [&] {
                                   sync_mapped_file();
                                   return must_stop == 0;
                               });
}

// The program waits for this to end, so mapped files are left to the kernel's own writing.
void Beat::take_last() {
    const auto mark = [&](OpenFile& file) {
        layout::Heartbeat& beat = file.header->heartbeat;
        beat.interval = beat.is_stalled = beat.is_sighted = 0;
        file.sighted_place = file.published_at = 0;
        publish(file);
    };
    open_files.visit_patiently(mark, [] { return true; });
}

// One stalled thread is published each time, and stands for the others that are still stalled.
void Beat::look_at(OpenFile& file, bool may_publish) {
    layout::LiveHeader& header = *file.header;
    layout::Heartbeat& beat = header.heartbeat;
    const bool is_stalled =
        file.location != nullptr &&
        now_.ticks > header.position.progressed_at + this_process.clock().ticks_in(shortest_stall);
    const uint64_t routine = header.is_mapped != 0 ? intervals_while_moving * interval_ : interval_;
    const bool has_news = update_holder(file);
    const bool is_sighted_anew = may_open_files_ && sighter_.look_at(file, now_.ticks);
    if (is_stalled && (has_news || is_sighted_anew)) {
        file.published_at = 0;
    }
    beat.ticks = now_.ticks;
    beat.monotonic_nanoseconds = now_.monotonic_nanoseconds;
    beat.unix_nanoseconds = now_.unix_nanoseconds;
    beat.interval = static_cast<uint32_t>((is_stalled ? interval_ : routine) / millisecond);
    if (!may_publish) {
        return;
    }
    beat.is_stalled = is_stalled ? 1 : 0;
    // A thread may also go from one stall into another, as from a long computation into a call.
    const uint64_t state = is_stalled ? header.position.progressed_at + header.pending_at : 0;
    const bool has_changed = std::exchange(file.published_state, state) != state;
    const bool is_due = now_.monotonic_nanoseconds + pause / 2 >= file.published_at + routine;
    if (has_changed || is_due || (is_stalled && !has_published_a_stall_)) {
        has_published_a_stall_ = has_published_a_stall_ || is_stalled;
        file.published_at = now_.monotonic_nanoseconds;
        publish(file);
    }
}

void Beat::publish(OpenFile& file) {
    if (file.header->is_mapped != 0) {
        to_sync_ = file.header;
    } else if (may_open_files_) {
        file.save(layout::LiveHeader(*file.header));
    }
}

// This waits for the disk, so it holds no lock. If the file has been closed meanwhile, the call
// fails, or writes another mapping out early. The pause lets a thread take the lock.
void Beat::sync_mapped_file() {
    if (to_sync_ != nullptr) {
        ::syscall(SYS_msync, std::exchange(to_sync_, nullptr), layout::live_file_size, MS_SYNC);
    } else if (this_process.settings().maps_files == 0) {
        const timespec moment{0, 50'000};
        ::syscall(SYS_nanosleep, &moment, nullptr);
    }
}

}  // namespace waitscope::record
