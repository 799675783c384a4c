#pragma once

#include <mutex>
#include <vector>

#include "analysis/partition.h"

namespace waitscope::analysis {

// Records for the locations of any partition. All partitions post, then deliver, then read.
template <exchange::Plain T>
class Mail {
    struct Letter {
        LocationId to;
        T content;
    };

public:
    // One task's letters. They join the mail when the outbox is destroyed.
    class Outbox {
    public:
        explicit Outbox(Mail& mail) : mail_(mail) {}
        Outbox(const Outbox&) = delete;
        Outbox& operator=(const Outbox&) = delete;
        ~Outbox() {
            if (!letters_.empty()) {
                if (letters_.size() < 4096) {
                    letters_.shrink_to_fit();
                }
                const std::lock_guard lock(mail_.mutex_);
                mail_.posted_.push_back(std::move(letters_));
            }
        }

        void reserve(size_t letters) { letters_.reserve(letters); }
        void post(LocationId to, const T& content) { letters_.push_back({to, content}); }

    private:
        Mail& mail_;
        std::vector<Letter> letters_;
    };

    explicit Mail(const Partition& partition) : partition_(partition) {}

    void deliver() {
        if (partition_.exchange().size() > 1) {
            swap_with_other_partitions();
        }
        const IdRange<LocationId> own = partition_.locations();
        std::vector<size_t> counts(own.size());
        for_each_letter([&](const Letter& letter) {
            if (own.contains(letter.to)) {
                ++counts[own.offset(letter.to)];
            }
        });
        inboxes_.resize(own.size());
        for (size_t index = 0; index < own.size(); ++index) {
            inboxes_[index].reserve(counts[index]);
        }
        for (std::vector<Letter>& letters : posted_) {
            for (const Letter& letter : std::exchange(letters, {})) {
                if (own.contains(letter.to)) {
                    inboxes_[own.offset(letter.to)].push_back(letter.content);
                }
            }
        }
        posted_.clear();
    }

    // The order depends on the threads' timing, so readers sort or sum.
    std::vector<T> take(LocationId location) {
        return std::move(inboxes_[partition_.locations().offset(location)]);
    }

private:
    template <class Visit>
    void for_each_letter(Visit&& visit) const {
        for (const std::vector<Letter>& letters : posted_) {
            for (const Letter& letter : letters) {
                visit(letter);
            }
        }
    }

    void swap_with_other_partitions() {
        std::vector<exchange::Batch> outgoing(partition_.exchange().size());
        for_each_letter([&](const Letter& letter) {
            if (!partition_.locations().contains(letter.to)) {
                outgoing[partition_.owner_of(letter.to)].put(letter);
            }
        });
        std::vector<Letter>& received = posted_.emplace_back();
        for (exchange::Batch& batch : partition_.exchange().all_to_all(std::move(outgoing))) {
            while (!batch.exhausted()) {
                received.push_back(batch.take<Letter>());
            }
        }
    }

    const Partition& partition_;
    std::mutex mutex_;
    std::vector<std::vector<Letter>> posted_;
    std::vector<std::vector<T>> inboxes_;
};

}  // namespace waitscope::analysis
