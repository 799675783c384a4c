#include "report/html/packed.h"

#include <zlib.h>

#include <array>
#include <new>
#include <span>

namespace waitscope::report {
namespace {

std::string base64(std::span<const uint8_t> bytes) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (; !bytes.empty(); bytes = bytes.subspan(std::min<size_t>(bytes.size(), 3))) {
        uint32_t bits = 0;
        for (size_t index = 0; index < 3; ++index) {
            bits = bits << 8 | (index < bytes.size() ? bytes[index] : 0);
        }
        for (size_t index = 0; index < 4; ++index) {
            text += index <= bytes.size() ? digits[bits >> (18 - 6 * index) & 63] : '=';
        }
    }
    return text;
}

class Deflater {
public:
    explicit Deflater(const Sink& sink) : sink_(sink) {
        constexpr int level = 4;  // Higher ones take twice as long, for a twentieth.
        if (deflateInit(&stream_, level) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    Deflater(const Deflater&) = delete;
    Deflater& operator=(const Deflater&) = delete;
    ~Deflater() { deflateEnd(&stream_); }

    void write(std::string_view text, int flush) {
        stream_.next_in = reinterpret_cast<const uint8_t*>(text.data());
        stream_.avail_in = static_cast<uInt>(text.size());
        for (bool is_full = true; is_full;) {
            stream_.next_out = out_.data() + used_;
            stream_.avail_out = static_cast<uInt>(out_.size() - used_);
            deflate(&stream_, flush);
            used_ = out_.size() - stream_.avail_out;
            is_full = used_ == out_.size();
            if (is_full || flush == Z_FINISH) {
                sink_(base64({out_.data(), used_}));
                used_ = 0;
            }
        }
    }

private:
    const Sink& sink_;
    z_stream stream_{};
    std::array<uint8_t, size_t{3} << 14> out_{};  // Whole groups of Base64.
    size_t used_ = 0;
};

}  // namespace

void write_packed(const Sink& sink, const std::function<void(JsonWriter&)>& write_members) {
    Deflater deflater(sink);
    JsonWriter json([&](std::string_view text) { deflater.write(text, Z_NO_FLUSH); });
    json.object([&] { write_members(json); });
    json.finish();
    deflater.write("", Z_FINISH);
}

}  // namespace waitscope::report
