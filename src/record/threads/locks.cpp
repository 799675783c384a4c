#include "record/threads/locks.h"
#include "record/core/thread.h"

namespace waitscope::record {

struct Lock::Entry {
    std::atomic<uintptr_t> address;
    std::atomic<uint32_t> acquisitions;
    std::atomic<uint32_t> waiters;  // Of a barrier: its size.
    std::atomic<pid_t> holder;      // The last to acquire it, until that thread releases it.
};

namespace {

constexpr uint32_t lock_count = 1U << 17;
constinit Lock::Entry lock_table[lock_count] = {};

// The recorded acquisitions that a thread has not released.
struct HeldLocks {
    struct Held {
        const Lock::Entry* entry;
        uint32_t acquisition;
    };

    Held* find(const Lock::Entry* entry) {
        for (uint32_t index = count; index-- > 0;) {
            if (held[index].entry == entry) {
                return &held[index];
            }
        }
        return nullptr;
    }

    Held held[8];
    uint32_t count;
};

constinit thread_local HeldLocks held_locks{};

Lock::Entry* entry_of(uintptr_t address) {
    constexpr uint32_t longest_search = 64;
    const auto home = static_cast<uint32_t>(address * 0x9e3779b97f4a7c15U >> 40);
    for (uint32_t step = 0; step < longest_search; ++step) {
        Lock::Entry& entry = lock_table[(home + step) % lock_count];
        uintptr_t found = entry.address.load(std::memory_order_relaxed);
        if ((found == 0 && entry.address.compare_exchange_strong(found, address)) ||
            found == address) {
            return &entry;
        }
    }
    static constinit std::atomic<bool> is_reported = false;
    this_process.report_loss(
        is_reported, "it has over 100,000 locks, and waits for the later ones are not found");
    return nullptr;
}

}  // namespace

Lock::Lock(trace::Paradigm model, const void* address)
    : model_(model), entry_(entry_of(reinterpret_cast<uintptr_t>(address))) {}

bool Lock::is_held(const void* address) {
    return std::any_of(held_locks.held, held_locks.held + held_locks.count,
                       [&](const HeldLocks::Held& held) {
                           return held.entry->address.load(std::memory_order_relaxed) ==
                                  reinterpret_cast<uintptr_t>(address);
                       });
}

uint32_t Lock::id() const {
    return static_cast<uint32_t>(entry_ - lock_table);
}

void Lock::acquired(Location& location, uint64_t time) const {
    if (entry_ == nullptr) {
        return;
    }
    // A nested acquisition repeats its number.
    const HeldLocks::Held* outer = held_locks.find(entry_);
    const uint32_t acquisition = outer != nullptr ? outer->acquisition : ++entry_->acquisitions;
    // The oldest makes room, since another thread may have released it.
    if (held_locks.count == std::size(held_locks.held)) {
        std::shift_left(held_locks.held, held_locks.held + held_locks.count--, 1);
    }
    held_locks.held[held_locks.count++] = {entry_, acquisition};
    entry_->holder.store(this_thread.id(), std::memory_order_relaxed);
    location.write(time, trace::ThreadAcquireLock{model_, id(), acquisition});
}

void Lock::note_wait(Location& location) const {
    if (entry_ != nullptr) {
        location.note_lock(&entry_->holder);
    }
}

void Lock::released(Location& location, uint64_t time) const {
    if (entry_ == nullptr) {
        return;
    }
    uint32_t acquisition = entry_->acquisitions;
    if (acquisition == 0) {
        acquisition = ++entry_->acquisitions;  // It was taken before the recording began.
    }
    if (HeldLocks::Held* held = held_locks.find(entry_)) {
        // Readers share a lock, and the last to release it is the one that a writer waited for.
        acquisition = model_ == trace::Paradigm::Pthread ? acquisition : held->acquisition;
        std::shift_left(held, held_locks.held + held_locks.count--, 1);
    }
    if (entry_->holder.load(std::memory_order_relaxed) == this_thread.id() &&
        held_locks.find(entry_) == nullptr) {
        entry_->holder.store(0, std::memory_order_relaxed);
    }
    location.write(time, trace::ThreadReleaseLock{model_, id(), acquisition});
}

bool Lock::is_hot() const {
    constexpr uint32_t many = 100'000;
    return entry_ != nullptr && entry_->acquisitions.load(std::memory_order_relaxed) >= many &&
           this_process.settings().throttles != 0;
}

bool Lock::must_record_release() const {
    return !is_hot() || has_waiters() || held_locks.find(entry_) != nullptr;
}

bool Lock::has_waiters() const {
    return entry_ != nullptr && entry_->waiters.load(std::memory_order_relaxed) > 0;
}

void Lock::add_waiter(int change) const {
    if (entry_ != nullptr) {
        entry_->waiters += change;
    }
}

// An earlier barrier at the same address keeps its numbers.
void Lock::set_barrier_size(uint32_t threads) const {
    if (entry_ != nullptr && threads > 0) {
        const uint32_t rounds =
            entry_->acquisitions / std::max(1U, entry_->waiters.exchange(threads));
        entry_->acquisitions = (rounds + 1) * threads;
    }
}

uint32_t Lock::arrive(Location& location, uint64_t time) const {
    if (entry_ == nullptr || entry_->waiters == 0) {
        return 0;
    }
    const uint32_t round = entry_->acquisitions++ / entry_->waiters;
    location.write(time, trace::ThreadReleaseLock{model_, id(), 2 * round - 1});
    return round;
}

void Lock::depart(Location& location, uint64_t time, uint32_t round) const {
    if (round > 0) {
        location.write(time, trace::ThreadAcquireLock{model_, id(), 2 * round});
    }
}

}  // namespace waitscope::record
