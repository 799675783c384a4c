#include "record/system/system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstring>

namespace waitscope::record {
namespace {

int write_all(int descriptor, const char* data, size_t size) {
    while (size > 0) {
        const ssize_t written = ::write(descriptor, data, size);
        if (written >= 0) {
            data += written;
            size -= written;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

int close_after(int descriptor, int error) {
    const bool failed = ::close(descriptor) != 0 && errno != EINTR;
    return error == 0 && failed ? errno : error;
}

}  // namespace

void* PageMemory::allocate(size_t bytes) {
    const Unnoticed unnoticed;
    void* block =
        ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block == MAP_FAILED ? nullptr : block;
}

void PageMemory::release(void* block, size_t bytes) {
    ::munmap(block, bytes);
}

Text::~Text() {
    if (data_ != small_) {
        PageMemory::release(data_, capacity_);
    }
}

bool Text::reserve(size_t size) {
    if (size > capacity_ && !failed_) {
        const size_t capacity = 2 * size + 4096;
        auto* larger = static_cast<char*>(PageMemory::allocate(capacity));
        failed_ = larger == nullptr;
        if (failed_) {
            size_ = 0;
            return false;
        }
        std::memcpy(larger, data_, size_);
        if (data_ != small_) {
            PageMemory::release(data_, capacity_);
        }
        data_ = larger;
        capacity_ = capacity;
    }
    return !failed_;
}

Text& Text::operator<<(std::string_view text) {
    if (!text.empty() && reserve(size_ + text.size() + 1)) {
        std::memcpy(data_ + size_, text.data(), text.size());
        size_ += text.size();
        data_[size_] = '\0';
    }
    return *this;
}

Text& Text::operator<<(uint64_t number) {
    char digits[20];
    const char* end = std::to_chars(digits, digits + sizeof(digits), number).ptr;
    return *this << std::string_view(digits, end - digits);
}

int check_size_limit(uint64_t file_size) {
    rlimit limit{};
    return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && file_size > limit.rlim_cur ? EFBIG : 0;
}

int write_file_at(const char* path, uint64_t offset, const void* data, size_t size) {
    if (const int error = check_size_limit(offset + size)) {
        return error;
    }
    const int descriptor = ::open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return errno;
    }
    if (::lseek(descriptor, static_cast<off_t>(offset), SEEK_SET) < 0) {
        return close_after(descriptor, errno);
    }
    return close_after(descriptor, write_all(descriptor, static_cast<const char*>(data), size));
}

int append_to_file(const char* path, std::string_view text) {
    const int descriptor = ::open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return errno;
    }
    struct stat status {};
    const int error =
        ::fstat(descriptor, &status) == 0 ? check_size_limit(status.st_size + text.size()) : errno;
    return close_after(descriptor,
                       error != 0 ? error : write_all(descriptor, text.data(), text.size()));
}

void* create_mapped_file(const char* path, size_t size, bool may_map, int& error) {
    error = check_size_limit(size);
    const int descriptor =
        error != 0 ? -1 : ::open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        error = error != 0 ? error : errno;
        return nullptr;
    }
    ::flock(descriptor, LOCK_SH | LOCK_NB);
    // A store to a block that the disk cannot supply would raise SIGBUS.
    int refusal = EINTR;
    while (refusal == EINTR) {
        refusal = ::posix_fallocate(descriptor, 0, static_cast<off_t>(size));
    }
    error = refusal == ENOSPC || refusal == EDQUOT ? refusal : 0;
    void* memory = refusal == 0 && may_map
                       ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                       : MAP_FAILED;
    ::close(descriptor);
    if (memory == MAP_FAILED) {
        return nullptr;
    }
    ::madvise(memory, size, MADV_DONTFORK);
    return memory;
}

std::string_view read_small_file(const char* path, char* buffer, size_t size) {
    const int descriptor = ::open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return {};
    }
    const ssize_t length = ::read(descriptor, buffer, size);
    ::close(descriptor);
    return {buffer, length < 0 ? 0 : static_cast<size_t>(length)};
}

void complain(std::string_view what, int error_number) {
    Text line;
    line << "waitscope: process " << static_cast<uint64_t>(::getpid()) << " " << what << ": "
         << std::strerror(error_number) << "\n";
    write_all(STDERR_FILENO, line.c_str(), line.view().size());
}

}  // namespace waitscope::record
