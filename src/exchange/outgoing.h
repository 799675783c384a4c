#pragma once

#include "exchange/exchange.h"

namespace waitscope::exchange {

// Values for other partitions, in a pass that alternates between its own work and an exchange.
template <Plain T>
class Outgoing {
public:
    // They should be exchanged at this count, before they take much memory.
    static constexpr size_t capacity = 16384;

    explicit Outgoing(Exchange& exchange) : exchange_(exchange), lists_(exchange.size()) {}

    bool is_full() const { return count_ >= capacity; }

    void add(uint32_t partition, const T& value) {
        lists_[partition].push_back(value);
        ++count_;
    }

    // Calls receive(value) for what the others had for this partition. Returns true if any
    // partition sent something.
    template <class Receive>
    bool swap(Receive&& receive) {
        if (lists_.size() == 1) {
            return false;
        }
        std::vector<Batch> batches(lists_.size());
        for (size_t owner = 0; owner < batches.size(); ++owner) {
            batches[owner].put(count_ > 0);
            batches[owner].put_list(std::exchange(lists_[owner], {}));
        }
        count_ = 0;
        bool any_sent_some = false;
        for (Batch& batch : exchange_.all_to_all(std::move(batches))) {
            any_sent_some |= batch.take<bool>();
            for (const T& value : batch.take_list<std::vector<T>>()) {
                receive(value);
            }
        }
        return any_sent_some;
    }

private:
    Exchange& exchange_;
    std::vector<std::vector<T>> lists_;
    size_t count_ = 0;
};

}  // namespace waitscope::exchange
