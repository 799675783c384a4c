#pragma once

#include <fcntl.h>

#include <cstring>
#include <vector>

#include "base/file.h"
#include "formats/ctf/records.h"

namespace waitscope::formats::ctf {

// One file of packets. It is made only if it gets an event.
class StreamFile {
public:
    // `buffer` is kept from file to file.
    StreamFile(Path path, std::vector<char>& buffer) : path_(std::move(path)), buffer_(buffer) {
        buffer_.resize(packet_size + largest_record);
    }

    // The fields must have the widths that the record declares.
    template <class... Fields>
    [[gnu::always_inline]] void write(Record record, uint64_t time, const Fields&... fields) {
        if (used_ >= packet_size) [[unlikely]] {
            flush();
        }
        first_time_ = used_ == header_size ? time : first_time_;
        last_time_ = time;
        used_ = put(buffer_.data() + used_, record, time, fields...) - buffer_.data();
        ++records_;
    }

    // Returns the number of records.
    uint64_t close() {
        flush();
        if (file_) {
            file_->close();
        }
        return records_;
    }

    static constexpr size_t longest_text = size_t{64} * 1024;

private:
    static constexpr size_t header_size = 4 + 6 * 8;
    static constexpr size_t packet_size = size_t{256} * 1024;
    static constexpr size_t largest_record = longest_text + 1024;

    template <class... Fields>
    [[gnu::always_inline]] static char* put(char* out, const Fields&... fields) {
        ((out = put_field(out, fields)), ...);
        return out;
    }

    template <class Field>
    [[gnu::always_inline]] static char* put_field(char* out, const Field& field) {
        if constexpr (std::is_same_v<Field, std::string>) {
            return std::copy_n(field.c_str(), field.size() + 1, out);
        } else if constexpr (requires { field.data(); }) {
            const auto bytes = std::as_bytes(std::span(field));
            return std::copy_n(reinterpret_cast<const char*>(bytes.data()), bytes.size(), out);
        } else {
            std::memcpy(out, &field, sizeof(field));
            return out + sizeof(field);
        }
    }

    void flush() {
        constexpr uint32_t magic = 0xC1FC1FC1;
        if (used_ == header_size) {
            return;
        }
        if (!file_) {
            file_.emplace(path_, O_WRONLY | O_CREAT | O_TRUNC);
        }
        const uint64_t bits = 8 * used_;
        put(buffer_.data(), magic, uint64_t{0}, bits, bits, first_time_, last_time_, uint64_t{0});
        file_->write(std::string_view(buffer_.data(), std::exchange(used_, header_size)));
    }

    Path path_;
    std::optional<File> file_;
    std::vector<char>& buffer_;
    size_t used_ = header_size;
    uint64_t first_time_ = 0;
    uint64_t last_time_ = 0;
    uint64_t records_ = 0;
};

}  // namespace waitscope::formats::ctf
