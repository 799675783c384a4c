#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "base/temporary.h"

namespace waitscope {

// A stable sort of more plain records than memory should hold: sorted runs go to a file in
// `folder`, and are merged as they are read.
template <class T, class Less = std::less<T>>
class SpillingSorter {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    explicit SpillingSorter(Path folder, size_t memory = size_t{64} << 20)
        : folder_(std::move(folder)), run_length_(std::max<size_t>(1, memory / sizeof(T))) {}

    void add(const T& item) {
        if (items_.size() == run_length_) {
            spill();
        }
        items_.push_back(item);
    }

    // Calls visit(item) in order, and empties the sorter.
    template <class Visit>
    void drain(Visit&& visit) {
        if (!file_) {
            std::stable_sort(items_.begin(), items_.end(), Less());
            for (const T& item : std::exchange(items_, {})) {
                visit(item);
            }
            return;
        }
        spill();
        items_ = std::vector<T>();
        merge(visit);
        file_.reset();
        spilled_ = 0;
    }

private:
    struct Run {
        uint64_t next;  // These two count the file's records.
        uint64_t end;
        std::vector<T> buffer{};
        size_t used = 0;

        const T& front() const { return buffer[used]; }
    };

    void spill() {
        if (!file_) {
            file_ = nameless_file(folder_);
        }
        std::stable_sort(items_.begin(), items_.end(), Less());
        file_->write({reinterpret_cast<const char*>(items_.data()), items_.size() * sizeof(T)});
        spilled_ += items_.size();
        items_.clear();
    }

    bool refill(Run& run) const {
        // All runs' buffers together take about as much memory as one run did.
        const uint64_t buffered =
            std::clamp<uint64_t>(run_length_ / (spilled_ / run_length_ + 1), 64, 4096);
        run.buffer.resize(std::min(buffered, run.end - run.next));
        file_->read_at(run.next * sizeof(T), {reinterpret_cast<uint8_t*>(run.buffer.data()),
                                              run.buffer.size() * sizeof(T)});
        run.next += run.buffer.size();
        run.used = 0;
        return !run.buffer.empty();
    }

    template <class Visit>
    void merge(Visit& visit) const {
        std::vector<Run> runs;
        const auto comes_later = [&](size_t a, size_t b) {
            return a > b ? !Less()(runs[a].front(), runs[b].front())
                         : Less()(runs[b].front(), runs[a].front());
        };
        std::priority_queue<size_t, std::vector<size_t>, decltype(comes_later)> heads(comes_later);
        for (uint64_t first = 0; first < spilled_; first += run_length_) {
            refill(runs.emplace_back(Run{first, std::min(first + run_length_, spilled_)}));
            heads.push(runs.size() - 1);
        }
        while (!heads.empty()) {
            const size_t index = heads.top();
            heads.pop();
            Run& run = runs[index];
            visit(run.front());
            if (++run.used < run.buffer.size() || refill(run)) {
                heads.push(index);
            }
        }
    }

    Path folder_;
    size_t run_length_;
    std::vector<T> items_;
    std::optional<File> file_;
    uint64_t spilled_ = 0;
};

}  // namespace waitscope
