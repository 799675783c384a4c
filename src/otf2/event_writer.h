#pragma once

#include <fcntl.h>

#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "codec/encoder.h"

namespace waitscope::otf2 {

// Writes one location's event file.
template <std::endian Order = std::endian::native>
class EventWriter {
public:
    EventWriter(const Path& path, size_t chunk_size)
        : file_(path, O_WRONLY | O_CREAT | O_TRUNC), chunk_(chunk_size), encoder_(chunk_) {}

    template <class Record>
    void write(uint64_t time, const Record& record, codec::Attributes attributes = {}) {
        if (encoder_.append(time, record, attributes)) {
            return;
        }
        file_.write(encoder_.seal());
        encoder_.start_next_chunk();
        if (!encoder_.append(time, record, attributes)) {
            throw Error("an event is larger than a chunk of the trace");
        }
    }

    // Returns the number of events.
    uint64_t close() {
        file_.write(encoder_.seal_last());
        file_.close();
        return encoder_.events();
    }

private:
    File file_;
    std::vector<uint8_t> chunk_;
    codec::ChunkEncoder<Order> encoder_;
};

}  // namespace waitscope::otf2
