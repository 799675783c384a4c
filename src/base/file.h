#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cleanup.h"

namespace waitscope {

using Path = std::filesystem::path;

// Throws "cannot <action> <path>: <the system's reason>".
[[noreturn]] void throw_file_error(std::string_view action, const Path& path, int error_number);

// None if it is no folder. The folder may be changed while they are gone through.
std::vector<Path> entries_of(const Path& folder);

// An open file. Every failure is an Error that names it.
class File {
public:
    File(const std::string& path, int open_flags);
    // Empty if there is no such file.
    static std::optional<File> open_if_present(const std::string& path, int open_flags);

    File(File&& other) noexcept;
    File& operator=(File&& other) noexcept;
    ~File();

    int descriptor() const { return descriptor_; }
    uint64_t size() const;
    // Fills `into`, unless the file ends first. Returns the number of bytes read.
    size_t read_at(uint64_t offset, std::span<uint8_t> into) const;
    std::string read_all() const;
    void write(std::string_view bytes) const;
    void write(std::span<const uint8_t> bytes) const;
    // Cuts the file and goes on writing at its new end.
    void truncate(uint64_t size) const;
    // Network file systems report failed writes as late as this.
    void close();

private:
    File(int descriptor, std::string path);

    int descriptor_;
    std::string path_;
};

// Output that appears whole or not at all. The path "-" is standard output.
class OutputFile {
public:
    explicit OutputFile(const Path& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view text);
    void commit();

private:
    void open_draft();

    Path path_;
    Path draft_path_;  // Empty for pipes and devices, which are written in place.
    std::optional<TemporaryPath> draft_;
    int descriptor_ = -1;
};

}  // namespace waitscope
