#include "store/spill_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <system_error>

#include "base/error.h"
#include "base/temporary.h"
#include "base/text.h"

namespace waitscope::store {
namespace {

[[noreturn]] void refuse(const Path& folder, uint64_t written, int error_number) {
    throw Error(fmt::format(
        "the analysis does not fit in memory, and cannot keep more than {} in {}: {}; set TMPDIR "
        "to a folder with more room, or raise --memory-limit",
        size_phrase(static_cast<double>(written)), folder.string(),
        std::generic_category().message(error_number)));
}

}  // namespace

SpillFile::SpillFile(const Path& folder) : folder_(folder), file_(nameless_file(folder)) {}

SpillFile::~SpillFile() {
    for (const std::span<std::byte> mapping : mappings_) {
        ::munmap(mapping.data(), mapping.size());
    }
}

std::byte* SpillFile::allocate(size_t bytes) {
    std::vector<std::byte*>& released = free_[std::countr_zero(bytes)];
    if (!released.empty()) {
        std::byte* piece = released.back();
        released.pop_back();
        return piece;
    }
    if (unused_.size() < bytes) {
        grow();
    }
    std::byte* piece = unused_.data();
    unused_ = unused_.subspan(bytes);
    return piece;
}

void SpillFile::release(std::byte* piece, size_t bytes) {
    free_[std::countr_zero(bytes)].push_back(piece);
}

// The disk's blocks are reserved first: a write to a mapping cannot fail but by SIGBUS. The steps
// grow with the file, since a process may have only so many mappings.
void SpillFile::grow() {
    constexpr uint64_t least_step = uint64_t{2} << 20;
    const uint64_t step = std::max(least_step, std::bit_floor(size_ / 16));
    const int error_number =
        ::posix_fallocate(file_.descriptor(), static_cast<off_t>(size_), static_cast<off_t>(step));
    if (error_number != 0) {
        refuse(folder_, size_, error_number);
    }
    void* const start = ::mmap(nullptr, step, PROT_READ | PROT_WRITE, MAP_SHARED,
                               file_.descriptor(), static_cast<off_t>(size_));
    if (start == MAP_FAILED) {
        throw_file_error("map the analysis's temporary file in", folder_, errno);
    }
    unused_ = mappings_.emplace_back(static_cast<std::byte*>(start), step);
    size_ += step;
}

void SpillFile::evict_pages() const {
    for (const std::span<std::byte> mapping : mappings_) {
        ::madvise(mapping.data(), mapping.size(), MADV_DONTNEED);
    }
}

}  // namespace waitscope::store
