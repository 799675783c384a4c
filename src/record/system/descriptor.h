#pragma once

namespace waitscope::record {

// A file that the recorder has open for a moment. However many threads write at once, they take
// only a small share of the descriptors that `ulimit -n` allows the program. Its user must be Busy.
class Descriptor {
public:
    Descriptor(const char* path, int flags);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(); }

    int number() const { return number_; }
    // 0, or the errno with which opening failed.
    int error() const { return error_; }
    // Returns 0 or an errno, since network file systems report failed writes as late as this.
    int close();

    // In a forked child, which lacks the threads that had some open.
    static void forget_all();

private:
    int number_ = -1;
    int error_ = 0;
};

// Gives the calling thread a table of descriptors that is its own, and empty. The files that it
// opens at any moment then take no number from the program, which cannot close them either.
bool use_own_descriptors();

}  // namespace waitscope::record
