#pragma once

#include <map>
#include <string>

#include "base/file.h"

// The tar of Cube's files, which libarchive cannot read: CubeW 4.8 wrote wrong checksums, and Cube
// adds a block after a member whose size is a multiple of 512.
namespace waitscope::formats::cube {

// False also for what is no regular file, or cannot be read.
bool is_tar(const Path& path);

class TarReader {
public:
    struct Member {
        uint64_t offset;
        uint64_t size;
    };

    explicit TarReader(const Path& path);

    const Member* find(const std::string& name) const;
    // Throws an Error if that goes beyond the member.
    std::string read(const Member& member, uint64_t offset, uint64_t size) const;
    [[noreturn]] void fail(std::string_view what) const;

private:
    Path path_;
    File file_;
    std::map<std::string, Member> members_;
};

class TarWriter {
public:
    explicit TarWriter(OutputFile& file) : file_(file) {}

    // `size` must not be a multiple of 512, on which Cube and other readers disagree.
    void begin(const std::string& name, uint64_t size);
    void write(std::string_view bytes);
    void finish();

private:
    void pad();

    OutputFile& file_;
    std::string buffer_;
    uint64_t size_ = 0;
};

inline constexpr size_t tar_block = 512;

}  // namespace waitscope::formats::cube
