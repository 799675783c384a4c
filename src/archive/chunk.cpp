#include "archive/chunk.h"

#include <utility>

#include "record/layout.h"

namespace waitscope::archive {

namespace layout = record::layout;

Chunk::Chunk(const std::optional<File>& file, uint64_t offset, size_t size)
    : bytes_(size + codec::chunk_header_size + codec::read_padding) {
    size_ = file ? file->read_at(offset, std::span(bytes_).first(size)) : 0;
}

uint64_t Chunk::last_event() const {
    return codec::ByteReader<std::endian::native>{bytes_.data() + 10}.full<uint64_t>();
}

void Chunk::write_as_last(const File& file, uint64_t events_before, uint64_t events,
                          std::span<const uint8_t> more, uint64_t more_events) {
    using Writer = codec::ByteWriter<std::endian::native>;
    constexpr size_t end_marker_size = 2;
    bytes_.resize(std::max(size_, codec::chunk_header_size));
    if (bytes_.size() + more.size() + end_marker_size > layout::chunk_size) {
        Writer{bytes_.data()}.chunk_header(events_before + 1, events_before + events);
        bytes_.resize(layout::chunk_size, codec::marker::end_of_chunk);
        file.write(bytes_);
        events_before += std::exchange(events, 0);
        bytes_.resize(codec::chunk_header_size);
    }
    Writer{bytes_.data()}.chunk_header(events_before + 1, events_before + events + more_events);
    bytes_.insert(bytes_.end(), more.begin(), more.end());
    bytes_.insert(bytes_.end(), {codec::marker::end_of_file, codec::marker::end_of_buffer});
    file.write(bytes_);
}

}  // namespace waitscope::archive
