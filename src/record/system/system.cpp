#include "record/system/system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <charconv>
#include <cstring>

#include "record/system/descriptor.h"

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

int close_after(Descriptor& file, int error) {
    const int late_error = file.close();
    return error != 0 ? error : late_error;
}

// Standard error may be a closed pipe, or a file at its size limit. The signals for those would
// kill the program.
void write_to_standard_error(std::string_view line) {
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    ::pthread_sigmask(SIG_BLOCK, &fatal, &before);
    const int error = write_all(STDERR_FILENO, line.data(), line.size());
    if (error == EPIPE || error == EFBIG) {
        const timespec no_wait{};
        ::syscall(SYS_rt_sigtimedwait, &fatal, nullptr, &no_wait, sizeof(uint64_t));
    }
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

// UCX and Open MPI rewrite libc's mmap, munmap and madvise, to hear of every change of memory.
// Their code spins or takes locks, and would hang if a signal handler interrupted and called it.
// So the recorder asks the kernel itself.
void* map_pages(size_t bytes, int flags, int descriptor) {
    const long address =
        ::syscall(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE, flags, descriptor, off_t{0});
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return address == -1 ? nullptr : reinterpret_cast<void*>(address);
}

void advise(void* block, size_t bytes, int advice) {
    const Unnoticed unnoticed;
    ::syscall(SYS_madvise, block, bytes, advice);
}

}  // namespace

void* PageMemory::allocate(size_t bytes) {
    const Unnoticed unnoticed;
    return map_pages(bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

void PageMemory::release(void* block, size_t bytes) {
    ::syscall(SYS_munmap, block, bytes);
}

void PageMemory::wipe_on_fork(void* block, size_t bytes) {
    advise(block, bytes, MADV_WIPEONFORK);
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
    Descriptor file(path, O_WRONLY | O_CREAT);
    if (file.error() != 0) {
        return file.error();
    }
    if (::lseek(file.number(), static_cast<off_t>(offset), SEEK_SET) < 0) {
        return errno;
    }
    return close_after(file, write_all(file.number(), static_cast<const char*>(data), size));
}

int append_to_file(const char* path, std::string_view text) {
    Descriptor file(path, O_WRONLY | O_CREAT | O_APPEND);
    struct stat status {};
    if (file.error() != 0 || ::fstat(file.number(), &status) != 0) {
        return file.error() != 0 ? file.error() : errno;
    }
    if (const int error = check_size_limit(status.st_size + text.size())) {
        return error;
    }
    return close_after(file, write_all(file.number(), text.data(), text.size()));
}

void* create_mapped_file(const char* path, size_t size, bool may_map, int& error) {
    error = check_size_limit(size);
    if (error != 0) {
        return nullptr;
    }
    const Descriptor file(path, O_RDWR | O_CREAT | O_EXCL);
    error = file.error();
    if (error != 0) {
        return nullptr;
    }
    ::flock(file.number(), LOCK_SH | LOCK_NB);
    // A store to a block that the disk cannot supply would raise SIGBUS.
    int refusal = EINTR;
    while (refusal == EINTR) {
        refusal = ::posix_fallocate(file.number(), 0, static_cast<off_t>(size));
    }
    error = refusal == ENOSPC || refusal == EDQUOT ? refusal : 0;
    void* memory = refusal == 0 && may_map ? map_pages(size, MAP_SHARED, file.number()) : nullptr;
    if (memory == nullptr) {
        return nullptr;
    }
    advise(memory, size, MADV_DONTFORK);
    return memory;
}

std::string_view read_small_file(const char* path, char* buffer, size_t size) {
    const Descriptor file(path, O_RDONLY);
    const ssize_t length = file.error() != 0 ? 0 : ::read(file.number(), buffer, size);
    return {buffer, length < 0 ? 0 : static_cast<size_t>(length)};
}

void complain(std::string_view what, int error_number) {
    char buffer[128];
    Text line;
    line << "waitscope: process " << static_cast<uint64_t>(::getpid()) << " " << what << ": "
         << ::strerror_r(error_number, buffer, sizeof(buffer)) << "\n";
    write_to_standard_error(line.view());
}

void end_for_lack_of(const char* function) {
    constexpr int loaders_status = 127;
    Text line;
    line << program_invocation_name << ": symbol lookup error: undefined symbol: " << function
         << "\n";
    write_to_standard_error(line.view());
    ::syscall(SYS_exit_group, loaders_status);
    __builtin_unreachable();
}

}  // namespace waitscope::record
