#pragma once

#include <functional>

#include "base/spilling_sorter.h"
#include "otf2/awaits.h"

namespace waitscope::otf2 {

// The process that a stream belongs to.
struct StreamOwner {
    uint32_t rank;
    LocationGroupRef process;
    NodeRef host;
    uint32_t threads;
    int64_t shift = 0;  // Is added to the times of its work.
    std::vector<codec::ClockOffset> clock_offsets{};
};

// The part of a StreamOwner that is needed to write events, before anything is defined.
struct LaneOwner {
    uint32_t rank;
    uint32_t threads;
    int64_t shift = 0;
};

// A location whose event file is complete.
struct WrittenLane {
    StreamId stream_id;
    Stream stream;
    size_t number;  // Within its stream, from 1.
    trace::LocationRef ref;
    uint64_t events;
};

// Writes the locations and events of streams. Work that overlaps other work of its stream goes to
// a further location, a lane, so that each piece keeps its times. A stream without work gets none.
class DeviceWriter {
public:
    enum class Calls : uint8_t { Regions, Contexts };

    // Large amounts of work are kept in `scratch`.
    explicit DeviceWriter(const Path& scratch) : work_(scratch) {}
    DeviceWriter(const Path& scratch, size_t sort_memory) : work_(scratch, sort_memory) {}

    StreamId add_stream(Stream stream) { return streams_.add(std::move(stream)); }
    Stream& stream(StreamId id) { return streams_[id]; }
    void add(const Work& work);
    void add(const Await& await) { awaits_.add(await); }

    void write(ArchiveWriter& writer, SystemTree& tree, Calls calls,
               const std::function<StreamOwner(StreamId)>& owner_of);
    // The first half of `write`: the event files. Writers of different ranks may run in parallel.
    std::vector<WrittenLane> write_events(const ArchivePaths& paths, Calls calls,
                                          const std::function<LaneOwner(StreamId)>& owner_of);

private:
    struct InOrder {
        bool operator()(const Work& a, const Work& b) const {
            return std::tie(a.stream, a.start, a.end) < std::tie(b.stream, b.start, b.end);
        }
    };

    IdVector<StreamId, Stream> streams_;
    SpillingSorter<Work, InOrder> work_;
    Awaits awaits_;
};

// The second half of DeviceWriter::write: the definitions. Pass all lanes of a rank in one call.
void define_lanes(ArchiveWriter& writer, SystemTree& tree, std::span<const WrittenLane> lanes,
                  const std::function<StreamOwner(StreamId)>& owner_of);

}  // namespace waitscope::otf2
