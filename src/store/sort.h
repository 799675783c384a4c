#pragma once

#include <algorithm>
#include <vector>

#include "base/sort_runs.h"
#include "store/column.h"

// Sorting and merging of columns. Both are stable, need little memory, and go through rows in
// order.
namespace waitscope::store {
namespace detail {

// Rows of an earlier run come first on a tie.
template <class T, class Less>
void merge_runs(std::vector<Rows<T>> runs, Less& less, Column<T>& merged) {
    const auto comes_later = [&](size_t a, size_t b) {
        return a > b ? !less(runs[a].front(), runs[b].front())
                     : less(runs[b].front(), runs[a].front());
    };
    std::vector<size_t> heap;
    for (size_t run = 0; run < runs.size(); ++run) {
        if (!runs[run].empty()) {
            heap.push_back(run);
        }
    }
    std::make_heap(heap.begin(), heap.end(), comes_later);
    while (!heap.empty()) {
        std::pop_heap(heap.begin(), heap.end(), comes_later);
        const size_t best = heap.back();
        Rows<T>& run = runs[best];
        do {
            merged.push_back(*run.first++);
        } while (!run.empty() && (heap.size() == 1 || !comes_later(best, heap.front())));
        if (run.empty()) {
            heap.pop_back();
        } else {
            std::push_heap(heap.begin(), heap.end(), comes_later);
        }
    }
}

// Sorts short stretches of disorder in memory, and returns where each sorted run ends.
template <class T, class Less>
std::vector<size_t> form_runs(Column<T>& rows, Less& less) {
    constexpr ptrdiff_t batch_rows = 8 * Column<T>::rows_per_block;
    std::vector<size_t> ends;
    std::vector<T> batch;
    for (auto first = rows.begin(), last = first; first != rows.end(); first = last) {
        last = std::is_sorted_until(first, rows.end(), less);
        if (last != rows.end() && last - first < batch_rows / 8) {
            last = first + std::min(batch_rows, rows.end() - first);
            batch.assign(first, last);
            sort_runs(batch, less);
            std::copy(batch.begin(), batch.end(), first);
        }
        if (!ends.empty() && !less(*first, first[-1])) {
            ends.pop_back();
        }
        ends.push_back(last.index());
    }
    return ends;
}

}  // namespace detail

// A column that is sorted already costs one reading.
template <class T, class Less = std::less<>>
void sort(Column<T>& rows, Less less = {}) {
    constexpr size_t fan_in = 16;
    for (std::vector<size_t> ends = detail::form_runs(rows, less); ends.size() > 1;) {
        Column<T> merged(rows.store());
        std::vector<size_t> merged_ends;
        for (size_t first = 0; first < ends.size(); first += fan_in) {
            std::vector<Rows<T>> runs;
            for (size_t run = first; run < std::min(first + fan_in, ends.size()); ++run) {
                runs.push_back({rows.cursor(run == 0 ? 0 : ends[run - 1]), rows.cursor(ends[run])});
            }
            detail::merge_runs(std::move(runs), less, merged);
            merged_ends.push_back(merged.size());
        }
        rows = std::move(merged);
        ends = std::move(merged_ends);
    }
}

// One sorted column of all rows of `parts`, of which there must be at least one.
template <class T, class Less>
Column<T> sorted_union(std::vector<Column<T>> parts, Less less) {
    Column<T> merged(parts.front().store());
    std::erase_if(parts, [](const Column<T>& part) { return part.empty(); });
    std::vector<Rows<T>> runs;
    for (Column<T>& part : parts) {
        sort(part, less);
        runs.push_back({part.cursor(0), part.cursor(part.size())});
    }
    if (parts.size() == 1) {
        return std::move(parts.front());
    }
    detail::merge_runs(std::move(runs), less, merged);
    return merged;
}

}  // namespace waitscope::store
