#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

// The parallel loops that finish a recording. If steps throw, the caller gets the exception of the
// lowest index, as from a serial loop. Steps of higher indices may have run by then.
namespace waitscope::archive {

// Calls `work`. The loops that it runs share `threads` threads; 0 means one for each core. They get
// fewer threads if `ulimit -n` leaves too few file descriptors.
void run_on_threads(uint32_t threads, const std::function<void()>& work);

using IndexStep = std::function<void(size_t)>;

void for_each_index(size_t count, const IndexStep& step);

// Takes each index through three steps. `prepare` and `complete` run in parallel. `merge` takes one
// index at a time, in ascending order, so the refs that it hands out do not depend on the threads.
void run_pipeline(size_t count, const IndexStep& prepare, const IndexStep& merge,
                  const IndexStep& complete);

// The same, where prepare(index) returns an item for merge(index, item) and complete(index, item).
// Only a few items for each thread exist at a time.
template <class Prepare, class Merge, class Complete>
void run_pipeline_of_items(size_t count, Prepare prepare, Merge merge, Complete complete) {
    using Item = decltype(prepare(size_t{}));
    std::vector<std::unique_ptr<Item>> items(count);
    run_pipeline(
        count, [&](size_t index) { items[index] = std::make_unique<Item>(prepare(index)); },
        [&](size_t index) { merge(index, *items[index]); },
        [&](size_t index) {
            complete(index, *items[index]);
            items[index].reset();
        });
}

}  // namespace waitscope::archive
