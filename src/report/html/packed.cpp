#include "report/html/packed.h"

#include <zlib.h>

#include <memory>
#include <new>
#include <span>

#include "analysis/partition.h"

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

// A stretch of a deflate stream that needs no other, so that several can be packed at once.
std::vector<uint8_t> deflate_apart(std::string_view text, bool is_last) {
    constexpr int level = 4;  // Higher ones take twice as long, for a twentieth.
    constexpr int without_header = -MAX_WBITS;
    z_stream stream{};
    if (deflateInit2(&stream, level, Z_DEFLATED, without_header, MAX_MEM_LEVEL - 1,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, deflateEnd);
    constexpr size_t room_for_flush = 16;
    std::vector<uint8_t> packed(deflateBound(&stream, text.size()) + room_for_flush);
    stream.next_in = reinterpret_cast<const uint8_t*>(text.data());
    stream.avail_in = static_cast<uInt>(text.size());
    stream.next_out = packed.data();
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
    packed.resize(stream.total_out);
    return packed;
}

// Writes text in zlib's format, as Base64.
class Deflater {
public:
    explicit Deflater(const Sink& sink) : sink_(sink) {}

    void write(std::string_view text) {
        while (text_.size() + text.size() > batch_size) {
            const size_t fitting = batch_size - text_.size();
            text_ += text.substr(0, fitting);
            text.remove_prefix(fitting);
            pack(false);
        }
        text_ += text;
    }

    void finish() {
        pack(true);
        for (const int shift : {24, 16, 8, 0}) {
            packed_.push_back(static_cast<uint8_t>(checksum_ >> shift));
        }
        sink_(base64(packed_));
    }

private:
    static constexpr size_t stretch_size = size_t{256} << 10;
    static constexpr size_t batch_size = 8 * stretch_size;

    void pack(bool is_last) {
        std::vector<std::vector<uint8_t>> stretches((text_.size() + stretch_size - 1) /
                                                    stretch_size);
        analysis::parallel_for(stretches.size(), [&](size_t index) {
            stretches[index] =
                deflate_apart(std::string_view(text_).substr(index * stretch_size, stretch_size),
                              is_last && index + 1 == stretches.size());
        });
        for (const std::vector<uint8_t>& stretch : stretches) {
            packed_.insert(packed_.end(), stretch.begin(), stretch.end());
        }
        checksum_ =
            adler32_z(checksum_, reinterpret_cast<const uint8_t*>(text_.data()), text_.size());
        text_.clear();
        const size_t whole_groups = packed_.size() / 3 * 3;
        sink_(base64(std::span(packed_).first(whole_groups)));
        packed_.erase(packed_.begin(), packed_.begin() + static_cast<ptrdiff_t>(whole_groups));
    }

    const Sink& sink_;
    std::string text_;
    std::vector<uint8_t> packed_{0x78, 0x5e};  // It begins with zlib's header.
    uLong checksum_ = adler32(0, nullptr, 0);
};

}  // namespace

void write_packed(const Sink& sink, const std::function<void(JsonWriter&)>& write_members) {
    Deflater deflater(sink);
    JsonWriter json([&](std::string_view text) { deflater.write(text); });
    json.object([&] { write_members(json); });
    json.finish();
    deflater.finish();
}

}  // namespace waitscope::report
