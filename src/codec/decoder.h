#pragma once

#include <optional>
#include <span>
#include <vector>

#include "codec/fields.h"
#include "codec/record_ids.h"
#include "codec/translation.h"
#include "codec/wire.h"

namespace waitscope::codec {

// Decodes the chunks of one event file, in order, for a visitor that has
//
//     void on(uint64_t time, const trace::SomeEvent&)           for the events it wants
//     void on_attributes(std::span<const trace::Attribute>)     optional; precedes their event
//
// Other events are skipped. Spans are valid until the visitor returns from the event.
class EventDecoder {
public:
    explicit EventDecoder(const Translation& translation)
        : translation_(translation), clock_(translation.clock_offsets) {}

    // `read_padding` bytes after `chunk` must be readable.
    template <class Visitor>
    ChunkEnd decode(std::span<const uint8_t> chunk, Visitor& visitor) {
        offset_ = 0;
        if (const auto defect = header_defect(chunk.data(), chunk.size())) {
            return *defect;
        }
        return is_big_endian(chunk.data()) ? decode_records<std::endian::big>(chunk, visitor)
                                           : decode_records<std::endian::little>(chunk, visitor);
    }

    // During an event, the number of those before it.
    const uint64_t& events() const { return events_; }
    // Where in the last chunk the decoding stopped.
    size_t offset() const { return offset_; }

private:
    // Why a record was not read. Decoding goes on only after `Done`.
    enum class Outcome { Done, Truncated, Corrupt };

    struct Step {
        const uint8_t* next;
        Outcome outcome;
    };

    // Timestamps and the two kinds of Enter and Leave are most records, so only they are inlined
    // here.
    template <std::endian Order, class Visitor>
    ChunkEnd decode_records(std::span<const uint8_t> chunk, Visitor& visitor) {
        const uint8_t* const limit = chunk.data() + chunk.size();
        const uint8_t* position = chunk.data() + chunk_header_size;
        Step step{position, Outcome::Done};
        while (step.outcome == Outcome::Done) {
            position = step.next;
            if (*position == marker::timestamp) {
                ByteReader<Order> in{position + 1};
                local_time_ = in.template full<uint64_t>();
                time_ = clock_(local_time_);
                position = in.position;
            }
            if (position >= limit) [[unlikely]] {
                break;
            }
            const uint8_t id = *position;
            if (id == record_id<trace::Enter>) {
                step = read_event<Order, trace::Enter>(position + 1, limit, visitor);
            } else if (id == record_id<trace::Leave>) {
                step = read_event<Order, trace::Leave>(position + 1, limit, visitor);
            } else if (id == record_id<trace::CallingContextEnter>) {
                step = read_event<Order, trace::CallingContextEnter>(position + 1, limit, visitor);
            } else if (id == record_id<trace::CallingContextLeave>) {
                step = read_event<Order, trace::CallingContextLeave>(position + 1, limit, visitor);
            } else if (id == marker::end_of_chunk || id == marker::end_of_file) {
                return id == marker::end_of_file ? ChunkEnd::EndOfFile : ChunkEnd::MoreChunks;
            } else {
                step = read_other<Order>(position, limit, visitor);
            }
        }
        offset_ = std::min(position, limit) - chunk.data();
        return step.outcome == Outcome::Corrupt ? ChunkEnd::Corrupt : ChunkEnd::Truncated;
    }

    template <std::endian Order, class Visitor>
    [[gnu::noinline]] Step read_other(const uint8_t* record, const uint8_t* limit,
                                      Visitor& visitor) {
        switch (*record) {
#define WAITSCOPE_READ_EVENT(name, id) \
    case id:                           \
        return read_apart<Order, trace::name>(record + 1, limit, visitor);
            WAITSCOPE_EVENT_RECORDS(WAITSCOPE_READ_EVENT)
#undef WAITSCOPE_READ_EVENT
        case marker::attribute_list:
            return read_attributes<Order>(record + 1, limit, visitor);
        case marker::timestamp:
            return {record, Outcome::Done};
        default:
            return read_unknown<Order>(record, limit, visitor);
        }
    }

    // As a function of its own, each kind of record saves only the registers that it needs.
    template <std::endian Order, class Record, class Visitor>
    [[gnu::noinline]] Step read_apart(const uint8_t* start, const uint8_t* limit,
                                      Visitor& visitor) {
        return read_event<Order, Record>(start, limit, visitor);
    }

    template <std::endian Order, class Record, class Visitor>
    [[gnu::always_inline]] Step read_event(const uint8_t* start, const uint8_t* limit,
                                           Visitor& visitor) {
        Record record{};
        constexpr bool wanted = requires {
            visitor.on(time_, record);
        };
        ByteReader<Order> in{start};
        const uint8_t* end = has_length<Record> ? in.record_end(limit) : limit;
        if (end == nullptr) [[unlikely]] {
            return {start, Outcome::Truncated};
        }
        // A flush is always read, because its stop time moves the clock's interval on.
        constexpr bool is_flush = std::is_same_v<Record, trace::BufferFlush>;
        if constexpr (wanted || is_flush || !has_length<Record>) {
            for_each_field(
                record, [&](auto& field) __attribute__((always_inline)) { read(in, end, field); });
            if (in.malformed || in.position > end) [[unlikely]] {
                return {start,
                        in.malformed || has_length<Record> ? Outcome::Corrupt : Outcome::Truncated};
            }
        }
        if constexpr (wanted) {
            visitor.on(time_, record);
        }
        if constexpr (is_flush) {
            time_ = clock_(local_time_);
        }
        ++events_;
        return {has_length<Record> ? end : in.position, Outcome::Done};
    }

    template <std::endian Order, class Visitor>
    [[gnu::noinline]] Step read_unknown(const uint8_t* record, const uint8_t* limit,
                                        Visitor& visitor) {
        if (*record < record_id<trace::BufferFlush>) {
            return {record, Outcome::Corrupt};
        }
        const uint8_t* end = ByteReader<Order>{record + 1}.record_end(limit);
        if (end == nullptr) {
            return {record, Outcome::Truncated};
        }
        if constexpr (requires { visitor.on(time_, trace::UnknownEvent{}); }) {
            visitor.on(time_, trace::UnknownEvent{*record});
        }
        ++events_;
        return {end, Outcome::Done};
    }

    template <std::endian Order, class Visitor>
    [[gnu::noinline]] Step read_attributes(const uint8_t* start, const uint8_t* limit,
                                           Visitor& visitor) {
        ByteReader<Order> in{start};
        const uint8_t* end = in.record_end(limit);
        if (end == nullptr) {
            return {start, Outcome::Truncated};
        }
        if constexpr (requires { visitor.on_attributes(attributes_); }) {
            const auto count = in.template compressed<uint32_t>();
            read_array(in, end, count, attributes_, [&](trace::Attribute& attribute) {
                read(in, end, attribute.key);
                read(in, end, attribute.value.type);
                attribute.value.bits = read_value(in, attribute.value.type);
            });
            if (in.malformed || in.position > end) {
                return {start, Outcome::Corrupt};
            }
            visitor.on_attributes(attributes_);
        }
        return {end, Outcome::Done};
    }

    template <class Reader, class Field>
    [[gnu::always_inline]] void read(Reader& in, const uint8_t* /*end*/, Field& field) {
        if constexpr (sizeof(Field) == 1) {
            field = static_cast<Field>(in.byte());
        } else if constexpr (mapping_for<Field> == Mapping::None) {
            field = static_cast<Field>(in.template compressed<Carrier<Field>>());
        } else {
            const MappingTable& table = translation_.table(mapping_for<Field>);
            field = static_cast<Field>(table(in.template compressed<uint32_t>()));
        }
    }

    template <class Reader>
    void read(Reader& in, const uint8_t* /*end*/, trace::Timestamp& time) {
        time = trace::Timestamp{clock_(in.template full<uint64_t>())};
    }

    template <class Reader>
    void read(Reader& in, const uint8_t* end, std::span<const trace::TypedValue>& values) {
        read_array(in, end, in.byte(), values_, [&](trace::TypedValue& value) {
            read(in, end, value.type);
            read(in, end, value.bits);
        });
        values = values_;
    }

    template <class Reader>
    void read(Reader& in, const uint8_t* end, std::span<const trace::StringRef>& strings) {
        read_array(in, end, in.template compressed<uint32_t>(), strings_,
                   [&](trace::StringRef& string) { read(in, end, string); });
        strings = strings_;
    }

    // The array grows with the bytes that are really there, whatever `count` claims.
    template <class Reader, class T, class ReadElement>
    static void read_array(Reader& in, const uint8_t* end, size_t count, std::vector<T>& array,
                           ReadElement&& read_element) {
        array.clear();
        while (array.size() < count && in.position < end) {
            read_element(array.emplace_back());
        }
        in.malformed |= array.size() < count;
    }

    template <class Reader>
    uint64_t read_value(Reader& in, trace::ValueType type) const {
        const Mapping mapping = mapping_of(type);
        const auto mapped = [&](uint64_t value) {
            return mapping == Mapping::None ? value : translation_.table(mapping)(value);
        };
        switch (width_of(type)) {
        case ValueWidth::Byte:
            return in.byte();
        case ValueWidth::Full16:
            return in.template full<uint16_t>();
        case ValueWidth::Full32:
            return in.template full<uint32_t>();
        case ValueWidth::Full64:
            return in.template full<uint64_t>();
        case ValueWidth::Compressed32:
            return static_cast<uint32_t>(mapped(in.template compressed<uint32_t>()));
        default:
            return mapped(in.template compressed<uint64_t>());
        }
    }

    const Translation& translation_;
    ClockInterpolator clock_;
    uint64_t local_time_ = 0;
    uint64_t time_ = 0;
    uint64_t events_ = 0;
    size_t offset_ = 0;
    std::vector<trace::Attribute> attributes_;
    std::vector<trace::TypedValue> values_;
    std::vector<trace::StringRef> strings_;
};

}  // namespace waitscope::codec
