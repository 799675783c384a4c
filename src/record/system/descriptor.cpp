#include "record/system/descriptor.h"
#include "record/system/system.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <sched.h>
#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace waitscope::record {
namespace {

constinit std::atomic<rlim_t> open_count = 0;

void pause_briefly() {
    const timespec moment{0, 100'000};
    ::syscall(SYS_nanosleep, &moment, nullptr);
}

void await_turn() {
    constexpr rlim_t share = 64;
    rlimit limit{};
    // The first is always allowed, which spares most calls the question.
    while (const rlim_t others = open_count++) {
        if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || others < limit.rlim_cur / share) {
            return;
        }
        --open_count;
        pause_briefly();
    }
}

// The program may be at its limit just for now.
int open_patiently(const char* path, int flags) {
    constexpr int most_attempts = 100;
    int number = ::open(path, flags | O_CLOEXEC, 0666);
    for (int attempt = 0; number < 0 && errno == EMFILE && attempt < most_attempts; ++attempt) {
        pause_briefly();
        number = ::open(path, flags | O_CLOEXEC, 0666);
    }
    return number;
}

// A program that has closed its standard output may still write to that number.
int above_standard_streams(int number) {
    const int higher = number > STDERR_FILENO ? -1 : ::fcntl(number, F_DUPFD_CLOEXEC, 3);
    if (higher < 0) {
        return number;
    }
    ::close(number);
    return higher;
}

}  // namespace

Descriptor::Descriptor(const char* path, int flags) {
    await_turn();
    const int number = open_patiently(path, flags);
    if (number < 0) {
        error_ = errno;
        --open_count;
    } else {
        number_ = above_standard_streams(number);
    }
}

int Descriptor::close() {
    if (number_ < 0) {
        return 0;
    }
    const bool has_failed = ::close(std::exchange(number_, -1)) != 0 && errno != EINTR;
    --open_count;
    return has_failed ? errno : 0;
}

// Before Linux 5.9 this takes a copy of the table, and closes what is in it.
bool use_own_descriptors() {
    constexpr long close_range = 436;  // On all processors; older C libraries lack the name.
    constexpr int unshare_first = 2;
    if (::syscall(close_range, 0, ~0U, unshare_first) == 0) {
        return true;
    }
    if (::syscall(SYS_unshare, CLONE_FILES) != 0) {
        return false;
    }
    char buffer[1024] = {};
    read_small_file("/proc/thread-self/status", buffer, sizeof(buffer) - 1);
    const char* field = std::strstr(buffer, "FDSize:");
    const long count =
        field != nullptr ? std::atol(field + std::strlen("FDSize:")) : ::sysconf(_SC_OPEN_MAX);
    for (long number = 0; number < count; ++number) {
        ::syscall(SYS_close, number);
    }
    return true;
}

void Descriptor::forget_all() {
    open_count = 0;
}

}  // namespace waitscope::record
