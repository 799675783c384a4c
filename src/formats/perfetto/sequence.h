#pragma once

#include <map>
#include <protozero/pbf_writer.hpp>

#include "base/flat_map.h"
#include "formats/perfetto/fields.h"
#include "formats/perfetto/packet_file.h"

namespace waitscope::formats::perfetto {

// The events of one track, with their own clock and their own interned names.
class Sequence {
public:
    // A name's id in this sequence.
    enum class Name : uint64_t {};

    // An event with more than a name. It is written when this is destroyed.
    class Event {
    public:
        Event(Sequence& sequence, int64_t time, event::Type type);
        Event(const Event&) = delete;
        Event& operator=(const Event&) = delete;
        ~Event() noexcept(false);

        Event& name(Name name);
        Event& annotate(const char* key, uint64_t value);
        Event& annotate(const char* key, const std::string& text);
        protozero::pbf_writer& fields() { return fields_; }

    private:
        Sequence& sequence_;
        int64_t time_;
        protozero::pbf_writer fields_;
    };

    Sequence(PacketBuffer& out, uint32_t id, uint64_t track);

    Name intern(const std::string& text) { return Name{intern(interned::event_names, text)}; }

    // These two are nine events in ten, and so are encoded without the library's nesting.
    [[gnu::always_inline]] void begin(int64_t time, Name name) {
        add_plain(time, [&](char* out) {
            out = put(out, event::type, event::begin);
            return put(out, event::name_iid, static_cast<uint64_t>(name));
        });
    }

    [[gnu::always_inline]] void end(int64_t time) {
        add_plain(time, [&](char* out) { return put(out, event::type, event::end); });
    }

private:
    static char* put(char* out, uint32_t field, uint64_t value) {
        *out++ = static_cast<char>(field << 3);
        return out + protozero::write_varint(out, value);
    }

    // For what is shorter than 128 bytes.
    template <class Write>
    [[gnu::always_inline]] static char* nest(char* out, uint32_t field, Write&& write) {
        out[0] = static_cast<char>(field << 3 | 2);
        char* const end = write(out + 2);
        out[1] = static_cast<char>(end - out - 2);
        return end;
    }

    template <class Write>
    [[gnu::always_inline]] void add_plain(int64_t time, Write&& write_event) {
        out_.add_small([&](char* start) {
            return nest(start, trace_packet, [&](char* out) {
                out = put(out, packet::timestamp, delta_to(time));
                out = put(out, packet::sequence_id, id_);
                out = put(out, packet::sequence_flags, packet::needs_state);
                return nest(out, packet::track_event, write_event);
            });
        });
    }

    uint64_t delta_to(int64_t time) {
        const int64_t delta = std::max<int64_t>(0, time - time_);
        time_ += delta;
        return delta;
    }

    uint64_t intern(interned::Table table, const std::string& text);
    uint64_t intern_key(const char* key);

    PacketBuffer& out_;
    uint32_t id_;
    int64_t time_ = 0;
    std::map<interned::Table, std::map<std::string, uint64_t>> tables_;
    FlatMap<const char*, uint64_t> keys_;
    std::string event_;
    std::string packet_;
};

}  // namespace waitscope::formats::perfetto
