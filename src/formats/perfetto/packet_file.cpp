#include "formats/perfetto/packet_file.h"

#include <libdeflate.h>

#include <cstring>
#include <protozero/pbf_writer.hpp>

#include "formats/perfetto/fields.h"

namespace waitscope::formats::perfetto {

PacketBuffer::PacketBuffer(PacketFile& file)
    : file_(file),
      compressor_(libdeflate_alloc_compressor(1), libdeflate_free_compressor),
      plain_(batch_size + most_at_once, '\0') {
    if (!compressor_) {
        throw std::bad_alloc();
    }
}

void PacketBuffer::add(std::string_view fields) {
    plain_.resize(std::max(plain_.size(), used_ + fields.size() + most_at_once));
    add_small([&](char* out) {
        *out++ = static_cast<char>(trace_packet << 3 | 2);
        out += protozero::write_varint(out, fields.size());
        return std::copy(fields.begin(), fields.end(), out);
    });
}

void PacketBuffer::flush() {
    if (used_ == 0) {
        return;
    }
    packed_.resize(libdeflate_zlib_compress_bound(compressor_.get(), used_));
    const size_t size = libdeflate_zlib_compress(compressor_.get(), plain_.data(), used_,
                                                 packed_.data(), packed_.size());
    std::string framed;
    protozero::pbf_writer trace(framed);
    protozero::pbf_writer(trace, trace_packet)
        .add_bytes(packet::compressed_packets, packed_.data(), size);
    file_.write(framed, std::exchange(used_, 0));
}

}  // namespace waitscope::formats::perfetto
