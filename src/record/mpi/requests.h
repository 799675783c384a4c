#pragma once

#include <atomic>
#include <optional>

#include "base/flat_map.h"
#include "record/mpi/abi.h"
#include "record/system/spin_lock.h"
#include "record/system/system.h"
#include "trace/refs.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {

inline constexpr uint32_t no_sequence = UINT32_MAX;

// An operation that has a handle.
struct Request {
    enum class Kind : uint8_t {
        Eventless,  // Known, but with nothing to write: to MPI_PROC_NULL, or one-sided.
        Receive,
        Send,
        Collective,
        File,
    };

    uint64_t id = 0;  // 0 while it is inactive.
    uint64_t bytes = 0;
    trace::CommRef comm{};
    int peer = 0;  // A collective's root; a file's handle.
    int tag = 0;   // A collective's operation.
    Kind kind = Kind::Eventless;
    bool is_persistent = false;
    bool may_be_cancelled = false;
    bool has_status = true;           // If not, `bytes` is the size of a receive's buffer.
    bool is_with_neighbours = false;  // Of a collective.
    uint64_t bytes_received = 0;      // Of a collective.
    uint64_t send_id = 0;             // Of the send that MPI_Isendrecv has begun with a receive.
    uint32_t sequence = no_sequence;
    int partitions = 0;  // Of a partitioned send, and how many of them are not ready yet.
    int unready = 0;

    bool is_receive() const { return kind == Kind::Receive; }
};

// The program's requests, by handle. Its users must be Busy.
//
// A request is looked up only when MPI has completed it, so a wait costs nothing for the others in
// its array. By then MPI may have given the handle to another thread. So requests are numbered as
// they are added, and a wait asks for the one that had the handle when it began.
class RequestTable {
public:
    using Generation = uint64_t;

    constexpr RequestTable() : entries_(), displaced_() {}
    // Exit handlers that run after ours may still call MPI, so the table stays.
    ~RequestTable() {}  // NOLINT(modernize-use-equals-default)

    void share_between_threads() { is_shared_ = true; }
    Generation generation() const { return generation_.load(std::memory_order_relaxed); }

    // Operations that finish at once may all be given one handle. Calls on_complete(request) for
    // the one that had it before, unless that is a receive, whose status has yet to be seen.
    template <class OnComplete>
    [[gnu::always_inline]] void add(MPI_Request handle, const Request& request,
                                    OnComplete&& on_complete) {
        const Lock lock(*this);
        const Generation now = generation() + 1;
        generation_.store(now, std::memory_order_relaxed);
        Entry* entry = entries_.insert(handle);
        if (entry == nullptr) [[unlikely]] {
            return;
        }
        if (entry->is_in_use) [[unlikely]] {
            displace(handle, *entry, now, on_complete);
        }
        entry->request = request;
        entry->since = now;
        entry->is_in_use = true;
    }

    // Calls change(request) if the handle is known.
    template <class Change>
    [[gnu::always_inline]] void update(MPI_Request handle, Change&& change) {
        const Lock lock(*this);
        if (Entry* entry = entries_.find(handle); entry != nullptr && entry->is_in_use) {
            change(entry->request);
        }
    }

    // For a call that began in `generation`. Calls on_complete(request) if it was active, and
    // returns false if it is unknown.
    template <class OnComplete>
    [[gnu::always_inline]] bool complete(MPI_Request handle, Generation generation,
                                         OnComplete&& on_complete) {
        const Lock lock(*this);
        Entry* entry = entries_.find(handle);
        if (entry == nullptr) [[unlikely]] {
            return false;
        }
        if (entry->since > generation) [[unlikely]] {
            if (const std::optional<Request> request = take_displaced(handle, generation)) {
                on_complete(*request);
            }
            return true;
        }
        if (!entry->is_in_use) [[unlikely]] {
            return entry->stands_for_several;
        }
        if (entry->request.id != 0) {
            on_complete(entry->request);
        }
        entry->request.id = 0;
        entry->is_in_use = entry->request.is_persistent;
        return true;
    }

    std::optional<Request> remove(MPI_Request handle) {
        const Lock lock(*this);
        Entry* entry = entries_.find(handle);
        return entry != nullptr && std::exchange(entry->is_in_use, false)
                   ? std::optional(entry->request)
                   : std::nullopt;
    }

private:
    // Entries stay when their requests end, since MPI uses its handles again and again.
    struct Entry {
        Request request;
        Generation since = 0;
        bool is_in_use = false;
        bool stands_for_several = false;
    };

    struct Displaced {
        MPI_Request handle;
        Generation since;
        Request request;
    };

    class Lock {
    public:
        explicit Lock(RequestTable& table) : lock_(table.is_shared_ ? &table.lock_ : nullptr) {
            if (lock_ != nullptr) {
                lock_->lock();
            }
        }
        Lock(const Lock&) = delete;
        Lock& operator=(const Lock&) = delete;
        ~Lock() {
            if (lock_ != nullptr) {
                lock_->unlock();
            }
        }

    private:
        SpinLock* lock_;
    };

    template <class OnComplete>
    void displace(MPI_Request handle, Entry& entry, Generation now, OnComplete& on_complete) {
        if (!entry.request.is_receive()) {
            entry.stands_for_several = true;
            if (entry.request.id != 0) {
                on_complete(entry.request);
            }
        } else if (is_shared_ && entry.request.id != 0) {
            set_aside(handle, entry, now);
        }
    }

    [[gnu::noinline]] void set_aside(MPI_Request handle, const Entry& entry, Generation now) {
        displaced_.insert(now, {handle, entry.since, entry.request});
    }

    [[gnu::noinline]] std::optional<Request> take_displaced(MPI_Request handle,
                                                            Generation generation) {
        Generation found = 0;
        displaced_.for_each([&](Generation until, const Displaced& each) {
            if (each.handle == handle && each.since <= generation && generation < until) {
                found = until;
            }
        });
        const std::optional<Displaced> taken = displaced_.take(found);
        return taken ? std::optional(taken->request) : std::nullopt;
    }

    union {
        FlatMap<MPI_Request, Entry, PageMemory> entries_;
    };
    union {
        FlatMap<Generation, Displaced, PageMemory> displaced_;  // By when they lost their handles.
    };
    std::atomic<Generation> generation_ = 0;
    SpinLock lock_;
    bool is_shared_ = false;
};

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
