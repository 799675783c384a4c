// The field numbers are spelled out again here, so that a wrong one in the product shows.

#include "formats/perfetto_reader.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include <bit>
#include <protozero/pbf_reader.hpp>

namespace waitscope::test {
namespace {

struct Proto {
    explicit Proto(const std::string& bytes) {
        for (protozero::pbf_reader reader(bytes); reader.next();) {
            const uint32_t field = reader.tag();
            if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
                texts[field].push_back(reader.get_string());
            } else {
                const bool is_fixed = reader.wire_type() == protozero::pbf_wire_type::fixed64;
                numbers[field].push_back(is_fixed ? reader.get_fixed64() : reader.get_uint64());
            }
        }
    }

    uint64_t number(uint32_t field) { return numbers[field].empty() ? 0 : numbers[field].front(); }
    std::string text(uint32_t field) { return texts[field].empty() ? "" : texts[field].front(); }
    bool has(uint32_t field) { return !texts[field].empty(); }

    std::map<uint32_t, std::vector<uint64_t>> numbers;
    std::map<uint32_t, std::vector<std::string>> texts;
};

class PacketReader {
public:
    explicit PacketReader(PerfettoTrace& trace) : trace_(trace) {}

    void read_packets(const std::string& bytes) {
        Proto all(bytes);
        for (const std::string& fields : all.texts[1]) {
            EXPECT_LT(fields.size(), 512 * 1024);
            read_packet(Proto(fields));
        }
    }

private:
    struct SequenceState {
        uint64_t track = 0;
        int64_t time = 0;
        std::map<std::pair<uint32_t, uint64_t>, std::string> interned{};
    };

    void read_packet(Proto packet) {
        if (packet.has(50)) {
            std::string plain(1 << 20, '\0');
            const std::string packed = packet.text(50);
            uLongf size = plain.size();
            ASSERT_EQ(uncompress(reinterpret_cast<Bytef*>(plain.data()), &size,
                                 reinterpret_cast<const Bytef*>(packed.data()), packed.size()),
                      Z_OK);
            read_packets(plain.substr(0, size));
        } else if (packet.has(60)) {
            read_track(Proto(packet.text(60)));
        } else if (packet.number(13) == 1) {
            EXPECT_NE(packet.number(10), 0);
            Proto defaults(packet.text(59));
            EXPECT_EQ(defaults.number(58), 64);
            EXPECT_TRUE(
                sequences_
                    .emplace(packet.number(10), SequenceState{Proto(defaults.text(11)).number(11)})
                    .second);
        } else {
            read_in_sequence(packet, sequences_.at(packet.number(10)));
        }
    }

    void read_in_sequence(Proto& packet, SequenceState& sequence) {
        sequence.time += static_cast<int64_t>(packet.number(8));
        for (Proto data(packet.text(12)); const auto& [table, entries] : data.texts) {
            for (const std::string& entry : entries) {
                sequence.interned[{table, Proto(entry).number(1)}] = Proto(entry).text(2);
            }
        }
        if (packet.has(11)) {
            read_event(Proto(packet.text(11)), sequence);
        }
    }

    void read_track(Proto descriptor) {
        Proto owner(descriptor.text(descriptor.has(3) ? 3 : 4));
        const PerfettoTrace::Track track{descriptor.text(2) + owner.text(6) + owner.text(5),
                                         descriptor.number(5), owner.number(1), descriptor.has(3)};
        EXPECT_TRUE(track.parent == 0 || trace_.tracks.contains(track.parent));
        EXPECT_TRUE(trace_.tracks.emplace(descriptor.number(1), track).second);
    }

    void read_event(Proto event, const SequenceState& sequence) {
        const uint64_t track = event.number(11) != 0 ? event.number(11) : sequence.track;
        ASSERT_TRUE(trace_.tracks.contains(track));
        const uint64_t type = event.number(9);
        if (type == 4) {
            trace_.counters[track].push_back(std::bit_cast<double>(event.number(44)));
        } else if (type == 2) {
            ASSERT_FALSE(open_[track].empty());
            trace_.slices[open_[track].back()].end = sequence.time;
            open_[track].pop_back();
        } else {
            add_slice(event, sequence, track, type == 3);
        }
    }

    void add_slice(Proto& event, const SequenceState& sequence, uint64_t track, bool is_instant) {
        const size_t index = trace_.slices.size();
        PerfettoTrace::Slice slice{track,
                                   sequence.interned.at({2, event.number(10)}),
                                   sequence.time,
                                   is_instant ? sequence.time : -1,
                                   {}};
        for (const std::string& bytes : event.texts[4]) {
            Proto entry(bytes);
            slice.arguments[sequence.interned.at({3, entry.number(1)})] =
                entry.number(17) != 0 ? sequence.interned.at({29, entry.number(17)})
                                      : std::to_string(entry.number(3));
        }
        trace_.slices.push_back(slice);
        open_[track].insert(open_[track].end(), is_instant ? 0 : 1, index);
        for (const uint64_t flow : event.numbers[47]) {
            trace_.flows[flow].from.push_back(index);
        }
        for (const uint64_t flow : event.numbers[48]) {
            trace_.flows[flow].to.push_back(index);
        }
    }

    PerfettoTrace& trace_;
    std::map<uint64_t, SequenceState> sequences_;
    std::map<uint64_t, std::vector<size_t>> open_;
};

}  // namespace

PerfettoTrace::PerfettoTrace(const std::string& bytes) {
    PacketReader(*this).read_packets(bytes);
    for (const Slice& slice : slices) {
        EXPECT_GE(slice.end, slice.start) << slice.name << " is unfinished";
    }
    for (const auto& [id, flow] : flows) {
        EXPECT_TRUE(flow.from.size() == 1 && flow.to.size() == 1) << "arrow " << id << " dangles";
        EXPECT_LT(slices[flow.from.at(0)].start, slices[flow.to.at(0)].start) << "arrow " << id;
    }
}

std::vector<PerfettoTrace::Slice> PerfettoTrace::on_track(const std::string& name) const {
    std::vector<Slice> found;
    std::copy_if(slices.begin(), slices.end(), std::back_inserter(found),
                 [&](const Slice& slice) { return tracks.at(slice.track).name == name; });
    return found;
}

}  // namespace waitscope::test
