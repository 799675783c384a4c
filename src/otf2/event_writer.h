#pragma once

#include <fcntl.h>

#include <optional>

#include "base/error.h"
#include "base/file.h"
#include "codec/encoder.h"
#include "otf2/chunk_file.h"

namespace waitscope::otf2 {

// Writes one location's event file. Until a chunk is full it has no file open and touches little
// memory, so that a stream can have thousands of lanes.
template <std::endian Order = std::endian::native>
class EventWriter {
public:
    EventWriter(Path path, size_t chunk_size)
        : path_(std::move(path)), encoder_(chunk_.take(chunk_size)) {}

    template <class Record>
    void write(uint64_t time, const Record& record, codec::Attributes attributes = {}) {
        if (encoder_.append(time, record, attributes)) {
            return;
        }
        file().write(encoder_.seal());
        encoder_.start_next_chunk();
        if (!encoder_.append(time, record, attributes)) {
            throw Error("an event is larger than a chunk of the trace");
        }
    }

    // Returns the number of events.
    uint64_t close() {
        file().write(encoder_.seal_last());
        file().close();
        return encoder_.events();
    }

private:
    File& file() {
        if (!file_) {
            file_.emplace(path_, O_WRONLY | O_CREAT | O_TRUNC);
        }
        return *file_;
    }

    Path path_;
    std::optional<File> file_;
    ChunkBuffer chunk_;
    codec::ChunkEncoder<Order> encoder_;
};

}  // namespace waitscope::otf2
