#pragma once

#include <algorithm>
#include <vector>

namespace waitscope {

// A stable sort for lists that are a few sorted runs put end to end, as mail from a few senders is.
template <class T, class Less>
void sort_runs(std::vector<T>& items, Less&& less) {
    constexpr int most_runs = 4;
    auto sorted_end = std::is_sorted_until(items.begin(), items.end(), less);
    for (int runs = 1; runs < most_runs && sorted_end != items.end(); ++runs) {
        const auto run_end = std::is_sorted_until(sorted_end, items.end(), less);
        std::inplace_merge(items.begin(), sorted_end, run_end, less);
        sorted_end = run_end;
    }
    std::stable_sort(sorted_end, items.end(), less);
    std::inplace_merge(items.begin(), sorted_end, items.end(), less);
}

}  // namespace waitscope
