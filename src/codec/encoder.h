#pragma once

#include <cstring>
#include <span>

#include "codec/fields.h"
#include "codec/record_ids.h"
#include "codec/wire.h"

namespace waitscope::codec {

using Attributes = std::span<const trace::Attribute>;

// Writes events into one chunk of an event file, then into the next. Allocates nothing.
template <std::endian Order = std::endian::native>
class ChunkEncoder {
public:
    ChunkEncoder() = default;
    explicit ChunkEncoder(std::span<uint8_t> chunk) : chunk_(chunk) { start_next_chunk(); }

    // Times must not decrease. Returns false, having written nothing, if the chunk is too full.
    template <class Record>
    [[gnu::always_inline]] bool append(uint64_t time, const Record& record,
                                       Attributes attributes = {}) {
        const size_t fields_size = max_size(record);
        const size_t needed = timestamp_size + 2 * (1 + max_length_size) + fields_size +
                              max_size(attributes) + end_marker_size;
        if (needed > static_cast<size_t>(chunk_.data() + chunk_.size() - position_)) [[unlikely]] {
            return false;
        }
        Writer out{position_};
        if (time != time_ || events_ == events_before_) {
            out.byte(marker::timestamp);
            out.full(time);
            time_ = time;
        }
        if (!attributes.empty()) {
            out = with_attributes(out, attributes);
        }
        out.byte(record_id<Record>);
        if constexpr (has_length<Record>) {
            const Writer length = out.skip_length(fields_size);
            write_fields(out, record);
            out.fill_in_length(length, fields_size);
        } else {
            write_fields(out, record);
        }
        position_ = out.position;
        ++events_;
        return true;
    }

    size_t used() const { return position_ - chunk_.data(); }
    uint64_t last_time() const { return time_; }
    uint64_t events() const { return events_; }

    // Completes a chunk that others will follow, and returns it.
    std::span<const uint8_t> seal() {
        Writer{chunk_.data()}.chunk_header(events_before_ + 1, events_);
        std::memset(position_, marker::end_of_chunk, chunk_.size() - used());
        return chunk_;
    }

    // Completes the file's last chunk, and returns the part of it that is in use.
    std::span<const uint8_t> seal_last() {
        Writer{chunk_.data()}.chunk_header(events_before_ + 1, events_);
        Writer{position_}.end_of_file();
        return chunk_.first(used() + end_marker_size);
    }

    void start_next_chunk() {
        events_before_ = events_;
        Writer out{chunk_.data()};
        out.chunk_header(events_before_ + 1, 0);
        position_ = out.position;
    }

private:
    using Writer = ByteWriter<Order>;
    static constexpr size_t end_marker_size = 2;

    static size_t max_size(Attributes attributes) {
        return attributes.empty() ? 0 : max_number_size + attributes.size() * 2 * max_number_size;
    }

    template <class Record>
    static size_t max_size(const Record& record) {
        size_t size = 0;
        for_each_field(record, [&](const auto& field) {
            size += max_number_size;
            if constexpr (requires { field.size(); }) {
                size += field.size() * (1 + max_number_size);
            }
        });
        return size;
    }

    // All that takes the writer is inlined, so that its position stays in a register. That rules
    // out for_each_field, whose std::apply cannot be forced inline.
    template <class Record>
    [[gnu::always_inline]] static void write_fields(Writer& out, const Record& record) {
        const auto fields = fields_of(record);
        write_each(out, fields, std::make_index_sequence<std::tuple_size_v<decltype(fields)>>());
    }

    template <class Fields, size_t... Indices>
    [[gnu::always_inline]] static void write_each(Writer& out, const Fields& fields,
                                                  std::index_sequence<Indices...> /*indices*/) {
        (write(out, std::get<Indices>(fields)), ...);
    }

    template <class Field>
    [[gnu::always_inline]] static void write(Writer& out, Field field) {
        if constexpr (sizeof(Field) == 1) {
            out.byte(static_cast<uint8_t>(field));
        } else {
            out.compressed(static_cast<Carrier<Field>>(field));
        }
    }

    static void write(Writer& out, trace::Timestamp time) { out.full(static_cast<uint64_t>(time)); }

    static void write(Writer& out, std::span<const trace::TypedValue> values) {
        out.byte(static_cast<uint8_t>(values.size()));
        for (const trace::TypedValue& value : values) {
            write(out, value.type);
            write(out, value.bits);
        }
    }

    static void write(Writer& out, std::span<const trace::StringRef> strings) {
        write(out, static_cast<uint32_t>(strings.size()));
        for (const trace::StringRef string : strings) {
            write(out, string);
        }
    }

    [[gnu::noinline]] static Writer with_attributes(Writer out, Attributes attributes) {
        out.byte(marker::attribute_list);
        out.with_length(max_size(attributes), [&] {
            write(out, static_cast<uint32_t>(attributes.size()));
            for (const trace::Attribute& attribute : attributes) {
                write(out, attribute.key);
                write(out, attribute.value.type);
                write_value(out, attribute.value);
            }
        });
        return out;
    }

    static void write_value(Writer& out, const trace::TypedValue& value) {
        switch (width_of(value.type)) {
        case ValueWidth::Byte:
            return out.byte(static_cast<uint8_t>(value.bits));
        case ValueWidth::Full16:
            return out.full(static_cast<uint16_t>(value.bits));
        case ValueWidth::Full32:
            return out.full(static_cast<uint32_t>(value.bits));
        case ValueWidth::Full64:
            return out.full(value.bits);
        case ValueWidth::Compressed32:
            return out.compressed(static_cast<uint32_t>(value.bits));
        case ValueWidth::Compressed64:
            return out.compressed(value.bits);
        }
    }

    std::span<uint8_t> chunk_;
    uint8_t* position_ = nullptr;
    uint64_t time_ = 0;
    uint64_t events_ = 0;
    uint64_t events_before_ = 0;
};

}  // namespace waitscope::codec
