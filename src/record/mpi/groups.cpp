#include <algorithm>

#include "record/mpi/state.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

// Writes ranks as runs of "first:stride:count", which keeps the usual groups to a few bytes.
class RankRuns {
public:
    explicit RankRuns(Text& text) : text_(text) {}

    void add(int rank) {
        if (count_ == 1 && rank > first_) {
            stride_ = rank - first_;
        } else if (count_ == 0 || rank != first_ + int64_t{stride_} * count_) {
            finish();
            first_ = rank;
            stride_ = 1;
        }
        ++count_;
    }

    void finish() {
        if (count_ > 0) {
            text_ << (text_.view().empty() ? "" : ",") << first_ << ":" << stride_ << ":" << count_;
        }
        count_ = 0;
    }

private:
    Text& text_;
    int first_ = 0;
    int stride_ = 1;
    int count_ = 0;
};

}  // namespace

bool list_world_ranks(MPI_Group group, Text& list) {
    constexpr int batch = 256;
    MPI_Group world{};
    if (!state.all_ranks.make_group(world)) {
        return false;
    }
    int size = 0;
    state.ask.Group_size(group, &size);
    RankRuns runs(list);
    bool all_known = true;
    for (int first = 0; first < size; first += batch) {
        const int count = std::min(batch, size - first);
        int ranks[batch];
        int world_ranks[batch];
        for (int index = 0; index < count; ++index) {
            ranks[index] = first + index;
        }
        state.ask.Group_translate_ranks(group, count, ranks, world, world_ranks);
        for (int index = 0; index < count; ++index) {
            all_known = all_known && world_ranks[index] != MPI_UNDEFINED;
            runs.add(world_ranks[index]);
        }
    }
    runs.finish();
    state.ask.Group_free(&world);
    return all_known;
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
