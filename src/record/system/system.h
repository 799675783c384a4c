#pragma once

#include <pthread.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>

#include "record/system/busy.h"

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
    Busy busy_;
    int errno_ = errno;
    int cancel_state_ = 0;
};

// Zeroed pages, or null.
struct PageMemory {
    static void* allocate(size_t bytes);
    static void release(void* block, size_t bytes);
    // A forked child finds zeros there, even if it was made in a way that runs no fork handlers.
    static void wipe_on_fork(void* block, size_t bytes);

    // Members without an initialiser stay zero, and their pages untouched.
    template <class T>
    static T* make() {
        void* memory = allocate(sizeof(T));
        return memory == nullptr ? nullptr : new (memory) T;
    }

    template <class T>
    static void destroy(T* object) {
        if (object != nullptr) {
            object->~T();
            release(object, sizeof(T));
        }
    }
};

inline uint64_t hash_of(std::string_view text) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (const char letter : text) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3U;
    }
    return hash;
}

inline std::string_view before(std::string_view text, char separator) {
    const size_t end = text.find(separator);
    return {text.data(), end == std::string_view::npos ? text.size() : end};
}

inline std::string_view file_name_of(std::string_view path) {
    path.remove_prefix(path.rfind('/') + 1);
    return path;
}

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

// Makes a file of zeros and maps it. Null, with `error` set or 0, if it is not mapped. The mapping
// holds a lock, which tells a live recording from a killed one.
void* create_mapped_file(const char* path, size_t size, bool may_map, int& error);

// As much of the file's start as fits into `buffer`.
std::string_view read_small_file(const char* path, char* buffer, size_t size);

// One line on the program's standard error, for a loss that cannot be written down.
void complain(std::string_view what, int error_number);

// The program has called a wrapper, and no library has the function. This ends the program as the
// loader would have.
[[noreturn]] void end_for_lack_of(const char* function);

}  // namespace waitscope::record
