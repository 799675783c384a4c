#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "base/flat_map.h"
#include "record/core/system.h"

namespace waitscope::record::mpi {

// What the recorder knows about a kind of MPI handle. One thread may use what another made, but
// only MPI_THREAD_MULTIPLE lets them overlap, so only then is there a lock.
template <class Handle, class Value>
class HandleTable {
public:
    constexpr HandleTable() : values_() {}
    // Exit handlers that run after ours may still call MPI, so the table stays.
    ~HandleTable() {}  // NOLINT(modernize-use-equals-default)

    void share_between_threads() { is_shared_ = true; }

    std::optional<Value> find(Handle handle) {
        const Lock lock(*this);
        const Value* value = values_.find(handle);
        return value == nullptr ? std::nullopt : std::optional(*value);
    }

    // Returns what the handle stood for until now.
    std::optional<Value> put(Handle handle, const Value& value) {
        const Lock lock(*this);
        const size_t size_before = values_.size();
        Value* slot = values_.insert(handle, value);
        if (slot == nullptr || values_.size() > size_before) {
            return std::nullopt;
        }
        return std::exchange(*slot, value);
    }

    std::optional<Value> take(Handle handle) {
        return take_if(handle, [](const Value& /*value*/) { return true; });
    }

    template <class Condition>
    std::optional<Value> take_if(Handle handle, Condition&& condition) {
        const Lock lock(*this);
        const Value* slot = values_.find(handle);
        return slot != nullptr && condition(*slot) ? values_.take(handle) : std::nullopt;
    }

private:
    class Lock {
    public:
        explicit Lock(HandleTable& table) : table_(table) {
            while (table_.is_shared_ && table_.locked_.exchange(true, std::memory_order_acquire)) {
                sched_yield();
            }
        }
        Lock(const Lock&) = delete;
        Lock& operator=(const Lock&) = delete;
        ~Lock() { table_.locked_.store(false, std::memory_order_release); }

    private:
        HandleTable& table_;
    };

    union {
        FlatMap<Handle, Value, PageMemory> values_;
    };
    std::atomic<bool> locked_ = false;
    bool is_shared_ = false;
};

}  // namespace waitscope::record::mpi
