#pragma once

#include <pthread.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <string_view>

// The recorder's use of the operating system. It keeps no descriptor open, since programs close
// those that they do not know, and it stays off the program's heap.
namespace waitscope::record {

// Hides a slow path from the program: errno is kept, and the thread cannot be cancelled in it.
class Unnoticed {
public:
    Unnoticed() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_); }
    Unnoticed(const Unnoticed&) = delete;
    Unnoticed& operator=(const Unnoticed&) = delete;
    ~Unnoticed() {
        pthread_setcancelstate(cancel_state_, nullptr);
        errno = errno_;
    }

private:
    int errno_ = errno;
    int cancel_state_ = 0;
};

// Zeroed pages, or null.
struct PageMemory {
    static void* allocate(size_t bytes);
    static void release(void* block, size_t bytes);
};

// A growing string. If memory runs out, it is empty from then on.
class Text {
public:
    Text() = default;
    Text(const Text&) = delete;
    Text& operator=(const Text&) = delete;
    ~Text();

    Text& operator<<(std::string_view text);
    Text& operator<<(uint64_t number);

    std::string_view view() const { return {data_, size_}; }
    const char* c_str() const { return size_ == 0 ? "" : data_; }

private:
    bool reserve(size_t size);

    char small_[256];
    char* data_ = small_;
    size_t size_ = 0;
    size_t capacity_ = sizeof(small_);
    bool failed_ = false;
};

// These return 0 or an errno.
int write_file_at(const char* path, uint64_t offset, const void* data, size_t size);
int append_to_file(const char* path, std::string_view text);
// Going past `ulimit -f` would raise a fatal signal.
int check_size_limit(uint64_t file_size);

// As much of the file's start as fits into `buffer`.
std::string_view read_small_file(const char* path, char* buffer, size_t size);

// One line on the program's standard error, for a loss that cannot be written down.
void complain(std::string_view what, int error_number);

}  // namespace waitscope::record
