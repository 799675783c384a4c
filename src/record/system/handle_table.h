#pragma once

#include <cstdint>
#include <optional>

#include "base/flat_map.h"
#include "record/system/spin_lock.h"
#include "record/system/system.h"

namespace waitscope::record {

// What the recorder knows about a kind of handle. One thread may use what another made, but MPI
// lets them overlap only under MPI_THREAD_MULTIPLE, so the lock is optional.
template <class Handle, class Value>
class HandleTable {
public:
    constexpr explicit HandleTable(bool is_shared = false) : values_(), is_shared_(is_shared) {}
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

    // The handle's value, which make() gives if the handle is new.
    template <class Make>
    Value find_or_put(Handle handle, Make&& make) {
        const Lock lock(*this);
        if (const Value* known = values_.find(handle)) {
            return *known;
        }
        const Value value = make();
        values_.insert(handle, value);
        return value;
    }

    template <class Change>
    void update(Handle handle, Change&& change) {
        const Lock lock(*this);
        if (Value* value = values_.find(handle)) {
            change(*value);
        }
    }

    // Returns the value before.
    Value increment(Handle handle) {
        const Lock lock(*this);
        Value* value = values_.insert(handle);
        return value == nullptr ? Value{} : (*value)++;
    }

    // In a forked child, where another thread may have been changing the table.
    void abandon() { new (this) HandleTable(is_shared_); }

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
            if (table_.is_shared_) {
                table_.lock_.lock();
            }
        }
        Lock(const Lock&) = delete;
        Lock& operator=(const Lock&) = delete;
        ~Lock() { table_.lock_.unlock(); }

    private:
        Busy busy_;
        HandleTable& table_;
    };

    union {
        FlatMap<Handle, Value, PageMemory> values_;
    };
    SpinLock lock_;
    bool is_shared_;
};

}  // namespace waitscope::record
