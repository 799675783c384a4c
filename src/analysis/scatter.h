#pragma once

#include "analysis/mail.h"

namespace waitscope::analysis {

// Makes a table with as many rows as another, which any location of any partition sets by their
// index. No row may be set twice.
template <exchange::Plain Row>
class Scatter {
    struct Letter {
        size_t index;
        Row row;
    };

public:
    // One task's rows. It must be flushed after the last.
    class Outbox {
    public:
        explicit Outbox(Scatter& scatter) : scatter_(scatter), letters_(scatter.mail_) {}

        [[gnu::always_inline]] void set(LocationId location, size_t index, const Row& row) {
            if (scatter_.partition_.locations().contains(location)) {
                scatter_.rows_[location][index] = row;
            } else {
                letters_.post(location, {index, row});
            }
        }

        void flush() { letters_.flush(); }

    private:
        Scatter& scatter_;
        typename Mail<Letter>::Outbox letters_;
    };

    template <class Other>
    Scatter(const Partition& partition, const Table<Other>& other)
        : partition_(partition), rows_(partition), mail_(partition) {
        partition.for_each_location(
            [&](LocationId location) { rows_[location].grow_to(other[location].size()); });
    }

    Table<Row> deliver() {
        const Table<Letter> letters = mail_.deliver();
        partition_.for_each_location([&](LocationId location) {
            for (const Letter& letter : letters[location]) {
                rows_[location][letter.index] = letter.row;
            }
        });
        return std::move(rows_);
    }

private:
    const Partition& partition_;
    Table<Row> rows_;
    Mail<Letter> mail_;
};

}  // namespace waitscope::analysis
