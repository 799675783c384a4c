#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>

// OTF2's numbers and framing. A file is a series of chunks of one size, the last one shorter:
//
//     chunk    = header (record)* (end_of_chunk padding | end_of_file)
//     header   = chunk_header byte_order first_event:u64 last_event:u64
//     record   = id length fields
//
// A "compressed" number is a count of bytes followed by those bytes.
namespace waitscope::codec {

namespace marker {
inline constexpr uint8_t end_of_chunk = 0;
inline constexpr uint8_t end_of_buffer = 1;
inline constexpr uint8_t end_of_file = 2;
inline constexpr uint8_t chunk_header = 3;
inline constexpr uint8_t timestamp = 5;
inline constexpr uint8_t attribute_list = 6;
inline constexpr uint8_t big_endian = 0x23;
inline constexpr uint8_t little_endian = 0x42;
inline constexpr uint8_t all_ones = 0xff;     // As a count of bytes.
inline constexpr uint8_t long_length = 0xff;  // As a length: the real one follows in 8 bytes.
}  // namespace marker

inline constexpr size_t chunk_header_size = 18;
inline constexpr size_t timestamp_size = 9;
inline constexpr size_t max_number_size = 9;
inline constexpr size_t max_length_size = 9;
inline constexpr size_t smallest_chunk_size = size_t{256} * 1024;
inline constexpr size_t largest_chunk_size = size_t{16} * 1024 * 1024;

// Readers check bounds once per record, so this many bytes must be readable past a chunk's end.
inline constexpr size_t read_padding = 96;

template <std::endian Order, std::unsigned_integral T>
constexpr T in_order(T value) {
    if constexpr (Order == std::endian::native) {
        return value;
    } else {
        return static_cast<T>(__builtin_bswap64(value) >> (64 - 8 * sizeof(T)));
    }
}

template <std::endian Order>
struct ByteReader {
    const uint8_t* position;
    bool malformed = false;

    uint8_t byte() { return *position++; }

    template <std::unsigned_integral T>
    T full() {
        T value;
        std::memcpy(&value, position, sizeof(T));
        position += sizeof(T);
        return in_order<Order>(value);
    }

    template <std::unsigned_integral T>
    [[gnu::always_inline]] T compressed() {
        const unsigned size = byte();
        if (size > sizeof(T)) [[unlikely]] {
            malformed |= size != marker::all_ones;
            return std::numeric_limits<T>::max();
        }
        uint64_t word = 0;
        std::memcpy(&word, position, sizeof(word));
        word = in_order<Order>(word);
        position += size;
        // Shifting in two halves keeps the sizes 0 and 8 defined, without a branch.
        const unsigned half = 32 - 4 * size;
        if constexpr (Order == std::endian::little) {
            return static_cast<T>(word & (~uint64_t{0} >> half >> half));
        } else {
            return static_cast<T>(word >> half >> half);
        }
    }

    // Reads a record's length and returns where the record ends, or null if that is past `limit`.
    const uint8_t* record_end(const uint8_t* limit) {
        uint64_t length = byte();
        if (length == marker::long_length) [[unlikely]] {
            length = full<uint64_t>();
        }
        const bool fits = position <= limit && length <= static_cast<uint64_t>(limit - position);
        return fits ? position + length : nullptr;
    }
};

constexpr size_t length_size(size_t longest) {
    return longest < marker::long_length ? 1 : max_length_size;
}

// The caller makes room: a compressed number always touches max_number_size bytes.
template <std::endian Order>
struct ByteWriter {
    uint8_t* position;

    void byte(uint8_t value) { *position++ = value; }

    template <std::unsigned_integral T>
    void full(T value) {
        value = in_order<Order>(value);
        std::memcpy(position, &value, sizeof(T));
        position += sizeof(T);
    }

    template <std::unsigned_integral T>
    [[gnu::always_inline]] void compressed(T value) {
        if (value == std::numeric_limits<T>::max()) {
            byte(marker::all_ones);
            return;
        }
        uint64_t word = value;
        const auto size = static_cast<unsigned>(71 - std::countl_zero(word)) / 8;
        if constexpr (Order == std::endian::big) {
            word = word << (32 - 4 * size) << (32 - 4 * size);
        }
        byte(static_cast<uint8_t>(size));
        word = in_order<Order>(word);
        std::memcpy(position, &word, sizeof(word));
        position += size;
    }

    // Leaves room for the length of at most `max_size` bytes, and returns the place of that room.
    ByteWriter skip_length(size_t max_size) {
        const ByteWriter length = *this;
        position += length_size(max_size);
        return length;
    }

    // Writes there how many bytes have followed it.
    void fill_in_length(ByteWriter length, size_t max_size) const {
        const auto size = static_cast<uint64_t>(position - length.position) - length_size(max_size);
        if (length_size(max_size) == 1) {
            length.byte(static_cast<uint8_t>(size));
        } else {
            length.byte(marker::long_length);
            length.full(size);
        }
    }

    // Writes a length, then the at most `max_size` bytes that `write_fields` produces.
    template <class WriteFields>
    void with_length(size_t max_size, WriteFields&& write_fields) {
        const ByteWriter length = skip_length(max_size);
        write_fields();
        fill_in_length(length, max_size);
    }

    // Events are numbered from 1.
    void chunk_header(uint64_t first_event, uint64_t last_event) {
        byte(marker::chunk_header);
        byte(Order == std::endian::big ? marker::big_endian : marker::little_endian);
        full(first_event);
        full(last_event);
    }

    void end_of_file() {
        byte(marker::end_of_file);
        byte(marker::end_of_buffer);
    }
};

enum class ChunkEnd {
    MoreChunks,
    EndOfFile,
    Truncated,  // The bytes end in the middle of a record, or without an end marker.
    Corrupt,
};

// Why a file cannot be read on from a chunk that starts like this, if so.
inline std::optional<ChunkEnd> header_defect(const uint8_t* chunk, size_t size) {
    if (size < chunk_header_size) {
        return size == 0 || chunk[0] == marker::chunk_header ? ChunkEnd::Truncated
                                                             : ChunkEnd::Corrupt;
    }
    const bool known_order = chunk[1] == marker::big_endian || chunk[1] == marker::little_endian;
    if (chunk[0] != marker::chunk_header || !known_order) {
        return ChunkEnd::Corrupt;
    }
    return std::nullopt;
}

inline bool is_big_endian(const uint8_t* chunk) {
    return chunk[1] == marker::big_endian;
}

}  // namespace waitscope::codec
