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
    Lanes(ArchiveWriter& writer, SystemTree& tree) : writer_(writer), tree_(tree) {}

    void begin_stream(const Stream& stream, StreamOwner owner) {
        end_stream();
        stream_ = &stream;
        owner_ = std::move(owner);
    }

    int64_t shift() const { return owner_.shift; }

    EventWriter<>& place(const Work& work) {
        auto lane = std::find_if(lanes_.begin(), lanes_.end(),
                                 [&](const Lane& each) { return each.free_from <= work.start; });
        if (lane == lanes_.end()) {
            const LocationRef ref =
                location_of(owner_.rank, owner_.threads + lanes_of_rank_[owner_.rank]++);
            lanes_.emplace_back(ref, writer_.paths().events(ref));
            lane = lanes_.end() - 1;
        }
        lane->free_from = work.end;
        return lane->events;
    }

    void end_stream() {
        for (size_t number = 1; !lanes_.empty(); lanes_.pop_front(), ++number) {
            const std::string name =
                number == 1 ? stream_->name : stream_->name + lane_infix + std::to_string(number);
            Lane& lane = lanes_.front();
            writer_.add_location(lane.ref, name, LocationType::AcceleratorStream,
                                 lane.events.close(), context());
            writer_.write_translation(lane.ref, {{}, owner_.clock_offsets});
        }
    }

private:
    LocationGroupRef context() {
        const NodeRef device = tree_.device(owner_.host, stream_->device);
        const auto [entry, is_new] = contexts_.try_emplace({owner_.rank, device, stream_->context});
        if (is_new) {
            entry->second = writer_.add_device_context(stream_->context, device, owner_.process);
        }
        return entry->second;
    }

    ArchiveWriter& writer_;
    SystemTree& tree_;
    const Stream* stream_ = nullptr;
    StreamOwner owner_{};
    std::deque<Lane> lanes_;
    std::map<uint32_t, uint32_t> lanes_of_rank_;
    std::map<std::tuple<uint32_t, NodeRef, std::string>, LocationGroupRef> contexts_;
};

}  // namespace

void DeviceWriter::add(const Work& work) {
    work_.add(work);
    awaits_.note(work);
}

void DeviceWriter::write(ArchiveWriter& writer, SystemTree& tree, Calls calls,
                         const std::function<StreamOwner(StreamId)>& owner_of) {
    awaits_.resolve();
    Lanes lanes(writer, tree);
    StreamId current = none<StreamId>;
    work_.drain([&](const Work& work) {
        if (std::exchange(current, work.stream) != work.stream) {
            lanes.begin_stream(streams_[current], owner_of(current));
        }
        write_work(lanes.place(work), work, lanes.shift(), calls, awaits_.of(work));
    });
    lanes.end_stream();
}

}  // namespace waitscope::otf2
