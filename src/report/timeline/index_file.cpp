#include "report/timeline/index_file.h"

#include <sys/mman.h>

#include <cerrno>

#include "base/temporary.h"

namespace waitscope::report {

IndexFile::IndexFile(const Path& folder) : folder_(folder), file_(nameless_file(folder)) {
    append(std::vector<uint64_t>(1));  // An empty file cannot be mapped.
}

IndexFile::~IndexFile() {
    if (mapping_ != nullptr) {
        ::munmap(mapping_, size_);
    }
}

uint64_t IndexFile::append_bytes(std::span<const uint8_t> bytes) {
    const std::lock_guard lock(mutex_);
    file_.write(bytes);
    size_ += bytes.size();
    return size_ - bytes.size();
}

void IndexFile::map() {
    void* const mapping = ::mmap(nullptr, size_, PROT_READ, MAP_SHARED, file_.descriptor(), 0);
    if (mapping == MAP_FAILED) {
        throw_file_error("map the timeline's index in", folder_, errno);
    }
    mapping_ = mapping;
}

}  // namespace waitscope::report
