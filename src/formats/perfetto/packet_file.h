#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "base/file.h"

struct libdeflate_compressor;

namespace waitscope::formats::perfetto {

// The output, which several threads write compressed packets to.
class PacketFile {
public:
    explicit PacketFile(OutputFile& file) : file_(file) {}

    void write(std::string_view packet, size_t plain_size) {
        const std::lock_guard lock(mutex_);
        file_.write(packet);
        plain_size_ += plain_size;
    }

    uint64_t plain_size() const { return plain_size_; }

private:
    OutputFile& file_;
    std::mutex mutex_;
    uint64_t plain_size_ = 0;
};

// One thread's packets on their way to the file.
class PacketBuffer {
public:
    static constexpr size_t most_at_once = 64;

    explicit PacketBuffer(PacketFile& file);

    // For framed packets of no more than `most_at_once` bytes, which end at what `write` returns.
    template <class Write>
    [[gnu::always_inline]] void add_small(Write&& write) {
        used_ = write(plain_.data() + used_) - plain_.data();
        if (used_ >= batch_size) [[unlikely]] {
            flush();
        }
    }

    // Frames the fields of a packet.
    void add(std::string_view fields);
    void flush();

private:
    static constexpr size_t batch_size = size_t{256} * 1024;  // Perfetto allows twice this.

    PacketFile& file_;
    std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor_;
    std::string plain_;
    size_t used_ = 0;
    std::string packed_;
};

}  // namespace waitscope::formats::perfetto
