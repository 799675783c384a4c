#include "analysis/causes/net_times.h"

namespace waitscope::analysis {
namespace {

constexpr size_t fan_out = 16;

// Piece k of a location's time ends at the checkpoint of its call k.
size_t first_piece(const CallInterval& interval) {
    return interval.from == none<CallId> ? 0 : raw(interval.from) + size_t{1};
}

void add_pieces(const CallTable& calls, size_t first, size_t end, PathSums<Ticks>& sums) {
    if (first < end) {
        sums.add_interval(
            calls, {first == 0 ? none<CallId> : id_at<CallId>(first - 1), id_at<CallId>(end - 1)});
    }
}

template <class Visit>
void for_each_in_blocks(const BlockLevel& level, size_t first, size_t end, Visit&& visit) {
    level.times.for_each(level.starts[first], level.starts[end],
                         [&](uint32_t path, Ticks time) { visit(CallPathId{path}, time); });
}

// add_rows(first, end) adds rows to `scratch`.
template <class AddRows>
std::vector<BlockLevel> build_levels(store::Store& store, size_t rows, PathSums<Ticks>& scratch,
                                     AddRows&& add_rows) {
    std::vector<BlockLevel> levels;
    for (size_t blocks = rows / fan_out; blocks > 0; blocks /= fan_out) {
        BlockLevel level(store);
        for (size_t first = 0; first < blocks * fan_out; first += fan_out) {
            if (levels.empty()) {
                add_rows(first, first + fan_out);
            } else {
                for_each_in_blocks(levels.back(), first, first + fan_out,
                                   [&](CallPathId path, Ticks time) { scratch.add(path, time); });
            }
            scratch.drain(
                [&](CallPathId path, Ticks time) { level.times.append(raw(path), time); });
            level.starts.push_back(level.times.size());
        }
        levels.push_back(std::move(level));
    }
    return levels;
}

// Covers a range of rows with the largest blocks that fit. Calls visit_rows(first, end) for the
// rows at its edges, and visit_sum(path, ticks) for the blocks.
template <class VisitRows, class VisitSum>
[[gnu::always_inline]] inline void cover(const std::vector<BlockLevel>& levels, size_t first,
                                         size_t end, VisitRows&& visit_rows, VisitSum&& visit_sum) {
    if (levels.empty() || first + 2 * fan_out > end) [[likely]] {
        visit_rows(first, end);
        return;
    }
    const BlockLevel* level = nullptr;
    const auto visit = [&](size_t from, size_t to) {
        if (level == nullptr) {
            visit_rows(from, to);
        } else {
            for_each_in_blocks(*level, from, to, visit_sum);
        }
    };
    for (size_t above = 0; above < levels.size() && first + 2 * fan_out <= end; ++above) {
        const size_t first_above = (first + fan_out - 1) / fan_out;
        visit(first, first_above * fan_out);
        visit(end / fan_out * fan_out, end);
        first = first_above;
        end /= fan_out;
        level = &levels[above];
    }
    visit(first, end);
}

}  // namespace

bool is_long(const SyncInterval& interval) {
    constexpr size_t many_calls = 256;
    return raw(interval.calls.to) > first_piece(interval.calls) + many_calls;
}

BlockSums sum_blocks(const CallTable& calls, const Column<Wait>& waits, PathSums<Ticks>& scratch) {
    const auto add_calls = [&](size_t first, size_t end) {
        add_pieces(calls, first, end, scratch);
    };
    const auto add_waits = [&](size_t first, size_t end) {
        for (; first < end; ++first) {
            scratch.add(waits[first].path, waits[first].duration);
        }
    };
    return {build_levels(waits.store(), calls.synchronising.size(), scratch, add_calls),
            build_levels(waits.store(), waits.size(), scratch, add_waits)};
}

void add_net_times(const CallTable& calls, const Column<Wait>& waits, const BlockSums& blocks,
                   const SyncInterval& interval, PathSums<Ticks>& sums) {
    const auto add_calls = [&](size_t first, size_t end) { add_pieces(calls, first, end, sums); };
    cover(blocks.of_calls, first_piece(interval.calls), raw(interval.calls.to) + size_t{1},
          add_calls, [&](CallPathId path, Ticks time) { sums.add(path, time); });
    // A parallel region's threads may enter further apart than its fork took.
    if (interval.before_start < 0) {
        sums.add(calls.path_of({interval.calls.from, 0}), -interval.before_start);
    }
    const auto take_off_waits = [&](size_t first, size_t end) {
        for (; first < end; ++first) {
            sums.reduce(waits[first].path, waits[first].duration);
        }
    };
    cover(blocks.of_waits, interval.first_wait, interval.end_wait, take_off_waits,
          [&](CallPathId path, Ticks time) { sums.reduce(path, time); });
    if (interval.before_start > 0) {
        sums.reduce(calls.path_of({interval.calls.from, 0}), interval.before_start);
    }
}

}  // namespace waitscope::analysis
