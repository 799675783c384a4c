#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "exchange/batch.h"

namespace waitscope::exchange {

// One partition's link to the others. Every partition makes the same calls in the same order.
class Exchange {
public:
    virtual ~Exchange() = default;

    virtual uint32_t self() const = 0;
    virtual uint32_t size() const = 0;
    // Takes a batch for each partition, and returns the batch from each.
    virtual std::vector<Batch> all_to_all(std::vector<Batch> outgoing) = 0;

    // Every partition's batch, in order.
    std::vector<Batch> all_gather(const Batch& own) {
        return all_to_all(std::vector<Batch>(size(), own));
    }

    // Every partition's batch on the first partition, and none on the others.
    std::vector<Batch> gather(Batch own) {
        std::vector<Batch> outgoing(size());
        outgoing.front() = std::move(own);
        std::vector<Batch> incoming = all_to_all(std::move(outgoing));
        incoming.resize(self() == 0 ? size() : 0);
        return incoming;
    }

    // The first partition's values. They spread along a tree, so that none holds many copies.
    template <Plain T>
    std::vector<T> broadcast(std::vector<T> values) {
        for (uint32_t informed = 1; informed < size(); informed *= 2) {
            std::vector<Batch> outgoing(size());
            if (self() < informed && self() + informed < size()) {
                outgoing[self() + informed].put_list(values);
            }
            std::vector<Batch> incoming = all_to_all(std::move(outgoing));
            if (self() >= informed && self() < 2 * informed) {
                values = incoming[self() - informed].take_list<std::vector<T>>();
            }
        }
        return values;
    }

    // Every partition's values, joined in order.
    template <Plain T>
    std::vector<T> join(const std::vector<T>& own) {
        Batch batch;
        batch.put_list(own);
        return joined<T>(all_gather(batch));
    }

    uint64_t sum(uint64_t own) {
        uint64_t total = 0;
        for (const uint64_t value : join(std::vector{own})) {
            total += value;
        }
        return total;
    }

    // The sums, place by place, of every partition's values. Each adds up one slice of the places.
    template <Plain T>
    std::vector<T> sum_each(std::vector<T> own) {
        if (size() == 1) {
            return own;
        }
        const auto start_of = [&](size_t slice) { return own.size() * slice / size(); };
        std::vector<Batch> slices(size());
        for (size_t slice = 0; slice < size(); ++slice) {
            slices[slice].put_list(
                std::span(own).subspan(start_of(slice), start_of(slice + 1) - start_of(slice)));
        }
        const std::vector<T> all = joined<T>(all_to_all(std::move(slices)));
        std::vector<T> sums(all.size() / size());
        for (size_t index = 0; index < all.size(); ++index) {
            sums[index % sums.size()] += all[index];
        }
        return join(sums);
    }

    // Every partition's values on the first partition, and none on the others.
    template <Plain T>
    std::vector<T> collect(std::vector<T> own) {
        if (size() == 1) {
            return own;
        }
        Batch batch;
        batch.put_list(std::exchange(own, {}));
        return joined<T>(gather(std::move(batch)));
    }

private:
    template <Plain T>
    static std::vector<T> joined(std::vector<Batch> batches) {
        size_t bytes = 0;
        for (const Batch& from : batches) {
            bytes += from.bytes().size();
        }
        std::vector<T> all;
        all.reserve(bytes / sizeof(T));
        for (Batch& from : batches) {
            const auto values = std::exchange(from, {}).take_list<std::vector<T>>();
            all.insert(all.end(), values.begin(), values.end());
        }
        return all;
    }
};

}  // namespace waitscope::exchange
