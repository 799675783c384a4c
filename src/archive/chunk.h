#pragma once

#include <optional>
#include <vector>

#include "base/file.h"
#include "codec/decoder.h"

namespace waitscope::archive {

// A chunk of a thread's events, or the start of one, as the recorder has written it.
class Chunk {
public:
    // A missing file has no bytes.
    Chunk(const std::optional<File>& file, uint64_t offset, size_t size);

    size_t size() const { return size_; }
    // The number of its last event in the file. Only a full chunk knows that.
    uint64_t last_event() const;

    // Returns the number of whole events, and drops what follows them.
    template <class Visitor>
    uint64_t decode(Visitor& visitor) {
        const codec::Translation unchanged;
        codec::EventDecoder decoder(unchanged);
        const codec::ChunkEnd end = decoder.decode(std::span(bytes_).first(size_), visitor);
        if (end == codec::ChunkEnd::Truncated || end == codec::ChunkEnd::Corrupt) {
            size_ = decoder.offset();
        }
        return decoder.events();
    }

    // Writes the chunk as a file's last, with `more` encoded events after its own. Those get a
    // chunk to themselves if they do not fit.
    void write_as_last(const File& file, uint64_t events_before, uint64_t events,
                       std::span<const uint8_t> more, uint64_t more_events);

private:
    std::vector<uint8_t> bytes_;
    size_t size_;
};

}  // namespace waitscope::archive
