#include "formats/perfetto/sequence.h"

#include <exception>

#include "base/text.h"

namespace waitscope::formats::perfetto {

using protozero::pbf_writer;

Sequence::Sequence(PacketBuffer& out, uint32_t id, uint64_t track) : out_(out), id_(id) {
    pbf_writer fields(packet_);
    fields.add_uint32(packet::sequence_id, id);
    fields.add_uint32(packet::sequence_flags, packet::state_cleared);
    {
        pbf_writer usual(fields, packet::defaults);
        usual.add_uint32(defaults::clock_id, snapshot::of_sequence);
        pbf_writer(usual, defaults::track_event).add_uint64(defaults::track_uuid, track);
    }
    {
        pbf_writer clocks(fields, packet::clock_snapshot);
        for (const snapshot::Clock clock : {snapshot::boot_time, snapshot::of_sequence}) {
            pbf_writer reading(clocks, snapshot::clocks);
            reading.add_uint32(snapshot::clock_id, clock);
            reading.add_uint64(snapshot::timestamp, 0);
            reading.add_bool(snapshot::is_incremental, clock == snapshot::of_sequence);
        }
    }
    out_.add(packet_);
}

uint64_t Sequence::intern(interned::Table table, const std::string& text) {
    std::map<std::string, uint64_t>& ids = tables_[table];
    const auto [known, is_new] = ids.try_emplace(text, ids.size() + 1);
    if (is_new) {
        packet_.clear();
        pbf_writer fields(packet_);
        fields.add_uint32(packet::sequence_id, id_);
        fields.add_uint32(packet::sequence_flags, packet::needs_state);
        {
            pbf_writer data(fields, packet::interned_data);
            pbf_writer entry(data, table);
            entry.add_uint64(interned::iid, known->second);
            entry.add_string(interned::text, valid_utf8(text));
        }
        out_.add(packet_);
    }
    return known->second;
}

uint64_t Sequence::intern_key(const char* key) {
    uint64_t& id = keys_[key];
    return id != 0 ? id : id = intern(interned::annotation_names, key);
}

Sequence::Event::Event(Sequence& sequence, int64_t time, event::Type type)
    : sequence_(sequence), time_(time), fields_(sequence.event_) {
    sequence.event_.clear();
    fields_.add_uint32(event::type, type);
}

Sequence::Event::~Event() noexcept(false) {
    if (std::uncaught_exceptions() > 0) {
        return;
    }
    sequence_.packet_.clear();
    pbf_writer fields(sequence_.packet_);
    fields.add_uint64(packet::timestamp, sequence_.delta_to(time_));
    fields.add_uint32(packet::sequence_id, sequence_.id_);
    fields.add_uint32(packet::sequence_flags, packet::needs_state);
    fields.add_message(packet::track_event, sequence_.event_);
    sequence_.out_.add(sequence_.packet_);
}

Sequence::Event& Sequence::Event::name(Name name) {
    fields_.add_uint64(event::name_iid, static_cast<uint64_t>(name));
    return *this;
}

Sequence::Event& Sequence::Event::annotate(const char* key, uint64_t value) {
    char bytes[2 * (1 + protozero::max_varint_length)];
    const char* end = put(put(bytes, annotation::name_iid, sequence_.intern_key(key)),
                          annotation::uint_value, value);
    fields_.add_message(event::annotations, bytes, end - bytes);
    return *this;
}

Sequence::Event& Sequence::Event::annotate(const char* key, const std::string& text) {
    pbf_writer entry(fields_, event::annotations);
    entry.add_uint64(annotation::name_iid, sequence_.intern_key(key));
    entry.add_uint64(annotation::string_iid, sequence_.intern(interned::annotation_strings, text));
    return *this;
}

}  // namespace waitscope::formats::perfetto
