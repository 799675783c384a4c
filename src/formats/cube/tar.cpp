#include "formats/cube/tar.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cassert>
#include <charconv>
#include <fstream>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace waitscope::formats::cube {
namespace {

constexpr size_t size_field = 124;
constexpr size_t checksum_field = 148;
constexpr size_t type_field = 156;
constexpr size_t magic_field = 257;

uint64_t number_in(std::string_view text, int base) {
    uint64_t number = 0;
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    std::from_chars(text.begin(), text.end(), number, base);
    return number;
}

std::string header_of(const std::string& name, uint64_t size, char type) {
    std::string header(tar_block, '\0');
    const auto put = [&](size_t offset, std::string_view text) {
        header.replace(offset, text.size(), text);
    };
    put(0, name);
    put(100, "0000644");
    put(108, "0000000");
    put(116, "0000000");
    put(size_field, fmt::format("{:011o}", size));
    put(136, "00000000000");
    put(checksum_field, "        ");
    header[type_field] = type;
    put(magic_field, "ustar");
    put(magic_field + 6, "00");
    put(checksum_field,
        fmt::format("{:06o}{}", std::accumulate(header.begin(), header.end(), 0), '\0'));
    return header;
}

}  // namespace

bool is_tar(const Path& path) {
    std::error_code ignored;
    std::string header(tar_block, '\0');
    if (std::filesystem::is_regular_file(path, ignored)) {
        std::ifstream(path, std::ios::binary).read(header.data(), tar_block);
    }
    return header.substr(magic_field, 5) == "ustar" && header.find('\0') < size_field;
}

TarReader::TarReader(const Path& path) : path_(path), file_(path, O_RDONLY) {
    const Member whole{0, file_.size()};
    if (whole.size < tar_block || read(whole, magic_field, 5) != "ustar") {
        fail(whole.size == 0 ? "is empty" : "is no CUBE4 file: it is not a tar archive");
    }
    std::optional<uint64_t> long_size;
    for (uint64_t offset = 0; offset + tar_block <= whole.size;) {
        const std::string header = read(whole, offset, tar_block);
        offset += tar_block;
        if (header.front() == '\0') {
            continue;
        }
        const uint64_t size = std::exchange(long_size, std::nullopt)
                                  .value_or(number_in(header.substr(size_field, 12), 8));
        const std::string name =
            Path(header.substr(0, std::min<size_t>(header.find('\0'), 100))).filename();
        if (size > whole.size - offset) {
            fail("is truncated, in its member " + name);
        }
        if (header[type_field] != 'x') {
            members_[name] = {offset, size};
        } else if (const std::string pax = read(whole, offset, size);
                   pax.find(" size=") != std::string::npos) {
            long_size = number_in(pax.substr(pax.find(" size=") + 6), 10);
        }
        offset += (size + tar_block - 1) / tar_block * tar_block;
    }
}

void TarReader::fail(std::string_view what) const {
    throw Error(fmt::format("{} {}", path_.string(), what));
}

const TarReader::Member* TarReader::find(const std::string& name) const {
    const auto found = members_.find(name);
    return found == members_.end() ? nullptr : &found->second;
}

std::string TarReader::read(const Member& member, uint64_t offset, uint64_t size) const {
    if (offset > member.size || size > member.size - offset) {
        fail("is corrupt: a member is shorter than its index says");
    }
    std::string bytes(size, '\0');
    file_.read_at(member.offset + offset, {reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()});
    return bytes;
}

void TarWriter::begin(const std::string& name, uint64_t size) {
    constexpr uint64_t largest_plain_size = (uint64_t{1} << 33) - 1;
    assert(size % tar_block != 0);
    pad();
    if (size > largest_plain_size) {
        const std::string record = fmt::format("29 size={:020}\n", size);
        write(header_of("pax", record.size(), 'x') + record);
        pad();
    }
    write(header_of(name, size > largest_plain_size ? 0 : size, '0'));
}

void TarWriter::write(std::string_view bytes) {
    buffer_ += bytes;
    size_ += bytes.size();
    if (buffer_.size() >= size_t{1} << 20) {
        file_.write(buffer_);
        buffer_.clear();
    }
}

void TarWriter::pad() {
    write(std::string((tar_block - size_ % tar_block) % tar_block, '\0'));
}

void TarWriter::finish() {
    pad();
    file_.write(buffer_ + std::string(2 * tar_block, '\0'));
}

}  // namespace waitscope::formats::cube
