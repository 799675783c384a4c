#pragma once

#include <array>
#include <mutex>

#include "analysis/by_location.h"

namespace waitscope::analysis {

// Makes a table of rows that any location, of any partition, posts to any other. All partitions
// post, and then deliver. The rows of one outbox stay in order. Those of different outboxes mix as
// the threads' timing has it, so readers sort or sum.
template <exchange::Plain Row>
class Mail {
    struct Letter {
        LocationId to;
        Row row;
    };

public:
    // One task's letters. It must be flushed after the last.
    class Outbox {
    public:
        explicit Outbox(Mail& mail) : mail_(mail) {}

        [[gnu::always_inline]] void post(LocationId to, const Row& row) {
            if (rows_.size() == batch_size) [[unlikely]] {
                flush();
            }
            keys_.push_back(uint64_t{raw(to)} << 32 | rows_.size());
            rows_.push_back(row);
        }

        // Hands the letters over, those to one address at a time.
        void flush() {
            if (!std::is_sorted(keys_.begin(), keys_.end())) {
                group_by_address();
            }
            for (size_t first = 0, last = 0; first < keys_.size(); first = last) {
                while (last < keys_.size() && keys_[last] >> 32 == keys_[first] >> 32) {
                    ++last;
                }
                mail_.accept(id_at<LocationId>(keys_[first] >> 32),
                             std::span(rows_).subspan(first, last - first));
            }
            keys_.clear();
            rows_.clear();
        }

    private:
        static constexpr size_t batch_size = 4 * Column<Row>::rows_per_block;

        // Most locations write to few others, and then picking each one's letters beats sorting.
        void group_by_address() {
            constexpr int few_addresses = 8;
            auto rest = keys_.begin();
            for (int address = 0; address < few_addresses && rest != keys_.end(); ++address) {
                rest = std::stable_partition(rest, keys_.end(), [to = *rest >> 32](uint64_t key) {
                    return key >> 32 == to;
                });
            }
            std::sort(rest, keys_.end());
            grouped_.resize(rows_.size());
            for (size_t index = 0; index < keys_.size(); ++index) {
                grouped_[index] = rows_[keys_[index] & UINT32_MAX];
            }
            rows_.swap(grouped_);
        }

        Mail& mail_;
        std::vector<uint64_t> keys_;  // The address, and below it the index of the row.
        std::vector<Row> rows_;
        std::vector<Row> grouped_;
    };

    explicit Mail(const Partition& partition) : partition_(partition), inboxes_(partition) {
        while (outgoing_.size() < partition.exchange().size()) {
            outgoing_.emplace_back(partition.store());
        }
    }

    Table<Row> deliver() {
        if (partition_.exchange().size() > 1) {
            for (size_t done = 0; swap_round(done); done += letters_per_round()) {
            }
        }
        outgoing_.clear();
        return std::move(inboxes_);
    }

private:
    void accept(LocationId to, std::span<const Row> rows) {
        if (partition_.locations().contains(to)) {
            const std::lock_guard lock(mutexes_[raw(to) % mutexes_.size()]);
            inboxes_[to].append(rows);
            return;
        }
        const uint32_t owner = partition_.owner_of(to);
        const std::lock_guard lock(outgoing_mutex_);
        for (const Row& row : rows) {
            outgoing_[owner].push_back({to, row});
        }
    }

    // Letters travel in rounds, so that few are in memory at once.
    size_t letters_per_round() const {
        constexpr size_t round_bytes = size_t{2} << 20;
        return std::max<size_t>(round_bytes / outgoing_.size() / sizeof(Letter), 16);
    }

    // Exchanges the letters that follow the first `done`. Returns true if any partition has more.
    bool swap_round(size_t done) {
        const size_t end = done + letters_per_round();
        const bool has_more =
            std::any_of(outgoing_.begin(), outgoing_.end(),
                        [&](const auto& letters) { return letters.size() > end; });
        std::vector<exchange::Batch> batches(outgoing_.size());
        for (size_t owner = 0; owner < batches.size(); ++owner) {
            batches[owner].put(has_more);
            const size_t last = std::min(end, outgoing_[owner].size());
            for (size_t next = done; next < last;) {
                const std::span<const Letter> letters = outgoing_[owner].contiguous(next, last);
                batches[owner].append(letters.data(), letters.size_bytes());
                next += letters.size();
            }
        }
        bool any_has_more = false;
        for (exchange::Batch& batch : partition_.exchange().all_to_all(std::move(batches))) {
            any_has_more |= batch.take<bool>();
            while (!batch.exhausted()) {
                const auto letter = batch.take<Letter>();
                inboxes_[letter.to].push_back(letter.row);
            }
        }
        return any_has_more;
    }

    const Partition& partition_;
    Table<Row> inboxes_;
    std::array<std::mutex, 64> mutexes_;
    std::vector<Column<Letter>> outgoing_;  // For each other partition.
    std::mutex outgoing_mutex_;
};

// Calls write(location, outbox) for each of the partition's locations, in parallel, and returns
// what was posted.
template <class Row, class Write>
Table<Row> mail_from_locations(const Partition& partition, Write&& write) {
    Mail<Row> mail(partition);
    partition.for_each_location([&](LocationId location) {
        typename Mail<Row>::Outbox outbox(mail);
        write(location, outbox);
        outbox.flush();
    });
    return mail.deliver();
}

// The same with write(process, outbox).
template <class Row, class Write>
Table<Row> mail_from_processes(const Partition& partition, Write&& write) {
    Mail<Row> mail(partition);
    partition.for_each_process([&](ProcessId process) {
        typename Mail<Row>::Outbox outbox(mail);
        write(process, outbox);
        outbox.flush();
    });
    return mail.deliver();
}

template <class Row>
using Outbox = typename Mail<Row>::Outbox;

}  // namespace waitscope::analysis
