#include "otf2/device_writer.h"

#include <deque>

#include "otf2/conventions.h"
#include "otf2/event_writer.h"

namespace waitscope::otf2 {
namespace {

using namespace trace;

struct Lane {
    Lane(LocationRef its_ref, const Path& file)
        : ref(its_ref), events(file, ArchiveWriter::event_chunk_size) {}

    LocationRef ref;
    EventWriter<> events;
    int64_t free_from = INT64_MIN;
};

std::vector<Attribute> attributes_of(const Work& work) {
    std::vector<Attribute> attributes;
    for (const auto& [key, value] : {std::pair(attribute_ref::stack_id, work.launch),
                                     std::pair(attribute_ref::bytes, work.bytes),
                                     std::pair(attribute_ref::group, work.group)}) {
        if (value != 0) {
            attributes.push_back(number_attribute(key, value));
        }
    }
    return attributes;
}

void write_work(EventWriter<>& events, const Work& work, int64_t shift, DeviceWriter::Calls calls,
                std::span<const Awaits::Link> links) {
    const auto start = static_cast<uint64_t>(work.start + shift);
    const auto end = static_cast<uint64_t>(work.end + shift);
    const bool as_context = calls == DeviceWriter::Calls::Contexts;
    if (as_context) {
        events.write(start, CallingContextEnter{CallingContextRef{work.region}, 2},
                     attributes_of(work));
    } else {
        events.write(start, Enter{RegionRef{work.region}}, attributes_of(work));
    }
    for (const Awaits::Link& link : links) {
        const ParameterRef kind =
            link.is_waiting ? parameter_ref::awaits : parameter_ref::awaited_by;
        events.write(start, ParameterUnsignedInt{kind, link.other});
    }
    if (as_context) {
        events.write(end, CallingContextLeave{CallingContextRef{work.region}});
    } else {
        events.write(end, Leave{RegionRef{work.region}});
    }
}

// The lanes of one stream after another.
class Lanes {
public:
    explicit Lanes(const ArchivePaths& paths) : paths_(paths) {}

    void begin_stream(StreamId id, const Stream& stream, LaneOwner owner) {
        end_stream();
        stream_id_ = id;
        stream_ = &stream;
        owner_ = owner;
    }

    int64_t shift() const { return owner_.shift; }

    EventWriter<>& place(const Work& work) {
        auto lane = std::find_if(lanes_.begin(), lanes_.end(),
                                 [&](const Lane& each) { return each.free_from <= work.start; });
        if (lane == lanes_.end()) {
            const LocationRef ref =
                location_of(owner_.rank, owner_.threads + lanes_of_rank_[owner_.rank]++);
            lanes_.emplace_back(ref, paths_.events(ref));
            lane = lanes_.end() - 1;
        }
        lane->free_from = work.end;
        return lane->events;
    }

    std::vector<WrittenLane> close() {
        end_stream();
        return std::move(written_);
    }

private:
    void end_stream() {
        for (size_t number = 1; !lanes_.empty(); lanes_.pop_front(), ++number) {
            Lane& lane = lanes_.front();
            written_.push_back({stream_id_, *stream_, number, lane.ref, lane.events.close()});
        }
    }

    const ArchivePaths& paths_;
    StreamId stream_id_{};
    const Stream* stream_ = nullptr;
    LaneOwner owner_{};
    std::deque<Lane> lanes_;
    std::map<uint32_t, uint32_t> lanes_of_rank_;
    std::vector<WrittenLane> written_;
};

}  // namespace

void DeviceWriter::add(const Work& work) {
    work_.add(work);
    awaits_.note(work);
}

void DeviceWriter::write(ArchiveWriter& writer, SystemTree& tree, Calls calls,
                         const std::function<StreamOwner(StreamId)>& owner_of) {
    const auto lane_owner_of = [&](StreamId stream) {
        const StreamOwner owner = owner_of(stream);
        return LaneOwner{owner.rank, owner.threads, owner.shift};
    };
    define_lanes(writer, tree, write_events(writer.paths(), calls, lane_owner_of), owner_of);
}

std::vector<WrittenLane> DeviceWriter::write_events(
    const ArchivePaths& paths, Calls calls, const std::function<LaneOwner(StreamId)>& owner_of) {
    awaits_.resolve();
    Lanes lanes(paths);
    StreamId current = none<StreamId>;
    work_.drain([&](const Work& work) {
        if (std::exchange(current, work.stream) != work.stream) {
            lanes.begin_stream(current, streams_[current], owner_of(current));
        }
        write_work(lanes.place(work), work, lanes.shift(), calls, awaits_.of(work));
    });
    return lanes.close();
}

void define_lanes(ArchiveWriter& writer, SystemTree& tree, std::span<const WrittenLane> lanes,
                  const std::function<StreamOwner(StreamId)>& owner_of) {
    std::map<std::tuple<uint32_t, NodeRef, std::string>, LocationGroupRef> contexts;
    for (const WrittenLane& lane : lanes) {
        const StreamOwner owner = owner_of(lane.stream_id);
        const Stream& stream = lane.stream;
        const NodeRef device = tree.device(owner.host, stream.device);
        const auto [context, is_new] = contexts.try_emplace({owner.rank, device, stream.context});
        if (is_new) {
            context->second = writer.add_device_context(stream.context, device, owner.process);
        }
        const std::string name =
            lane.number == 1 ? stream.name : stream.name + lane_infix + std::to_string(lane.number);
        writer.add_location(lane.ref, name, LocationType::AcceleratorStream, lane.events,
                            context->second);
        writer.write_translation(lane.ref, {{}, owner.clock_offsets});
    }
}

}  // namespace waitscope::otf2
