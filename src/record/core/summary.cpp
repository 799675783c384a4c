#include "record/core/summary.h"

#include <unistd.h>

#include <utility>

#include "record/core/process.h"

namespace waitscope::record {
namespace {

constexpr size_t sums_size = layout::most_sums * sizeof(layout::Sum);

uint32_t row_of(uint32_t node) {
    return node + 1;
}

}  // namespace

Summary* Summary::create(uint32_t thread, uint64_t time, int& error) {
    const Unnoticed unnoticed;
    Text path;
    this_process.append_path(path, thread, layout::sums_suffix);
    error = this_process.claim_space(sums_size);
    void* sums = error == 0 ? create_mapped_file(path.c_str(), sums_size, true, error) : nullptr;
    error = error != 0 ? error : ENODEV;
    Summary* summary = sums == nullptr ? nullptr : PageMemory::make<Summary>();
    if (summary != nullptr) {
        summary->sums_ = static_cast<layout::Sum*>(sums);
        summary->charged_until_ = time;
    }
    return summary;
}

void Summary::shrink(uint32_t thread, uint32_t nodes) const {
    const Unnoticed unnoticed;
    const size_t size = row_of(nodes) * sizeof(*sums_);
    Text path;
    this_process.append_path(path, thread, layout::sums_suffix);
    if (::truncate(path.c_str(), static_cast<off_t>(size)) == 0) {
        this_process.return_space(sums_size - size);
    }
}

Summary::~Summary() {
    PageMemory::release(sums_, sums_size);
}

void Summary::charge(uint64_t time, uint32_t row) {
    if (time > charged_until_) {
        sums_[row].ticks += time - std::exchange(charged_until_, time);
    }
}

void Summary::cross(uint64_t time, uint32_t current, uint32_t next_gap) {
    const uint32_t sampled = sampled_rows_[std::exchange(gap_, next_gap)];
    charge(time, sampled != 0 ? sampled : row_of(current));
}

void Summary::enter(uint64_t time, uint32_t current, uint32_t node) {
    cross(time, current, 2 * row_of(node));
    ++sums_[row_of(node)].visits;
}

void Summary::leave(uint64_t time, uint32_t current, uint32_t node, uint64_t calls) {
    cross(time, current, 2 * row_of(node) + 1);
    sums_[row_of(node)].visits += calls - 1;
}

void Summary::sample(uint64_t time, uint32_t node, bool is_typical) {
    charge(time, row_of(node));
    if (is_typical) {
        sampled_rows_[gap_] = row_of(node);
    }
}

}  // namespace waitscope::record
