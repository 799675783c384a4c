#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "codec/translation.h"
#include "codec/wire.h"

// The framing of definition files, and the two local definitions that events depend on.
namespace waitscope::codec {

inline constexpr uint8_t mapping_table_id = 5;
inline constexpr uint8_t clock_offset_id = 6;
inline constexpr uint8_t dense_mapping = 0;
inline constexpr uint8_t sparse_mapping = 1;

namespace detail {

template <std::endian Order, class Visit>
ChunkEnd walk_definitions(std::span<const uint8_t> chunk, Visit& visit) {
    const uint8_t* const limit = chunk.data() + chunk.size();
    ByteReader<Order> in{chunk.data() + chunk_header_size};
    while (in.position < limit) {
        const uint8_t id = in.byte();
        if (id == marker::end_of_chunk || id == marker::end_of_file) {
            return id == marker::end_of_file ? ChunkEnd::EndOfFile : ChunkEnd::MoreChunks;
        }
        const uint8_t* end = in.record_end(limit);
        if (end == nullptr) {
            break;
        }
        visit(id, in, end);
        if (in.malformed || in.position > end) {
            return ChunkEnd::Corrupt;
        }
        in.position = end;
    }
    return ChunkEnd::Truncated;
}

template <class Reader>
MappingTable read_mapping_table(Reader& in, const uint8_t* end) {
    MappingTable table;
    auto entries = in.template compressed<uint64_t>();
    const bool is_dense = in.byte() == dense_mapping;
    for (; entries > 0 && in.position < end; --entries) {
        const auto first = in.template compressed<uint64_t>();
        if (is_dense) {
            table.dense.push_back(first);
        } else {
            table.sparse.emplace_back(first, in.template compressed<uint64_t>());
        }
    }
    in.malformed |= entries > 0;
    std::sort(table.sparse.begin(), table.sparse.end());
    return table;
}

template <class Reader>
void read_clock_offset(Reader& in, std::vector<ClockOffset>& offsets) {
    const auto time = in.template full<uint64_t>();
    const auto offset = static_cast<int64_t>(in.template compressed<uint64_t>());
    const auto deviation = std::bit_cast<double>(in.template full<uint64_t>());
    if (offsets.empty() || time > offsets.back().time) {
        offsets.push_back({time, offset, deviation});
    } else {
        in.malformed = true;
    }
}

}  // namespace detail

// Calls visit(id, reader, record_end) for each record of a chunk of definitions. The visitor may
// read fields, and may mark the reader malformed. `read_padding` applies.
template <class Visit>
ChunkEnd for_each_definition(std::span<const uint8_t> chunk, Visit&& visit) {
    if (const auto defect = header_defect(chunk.data(), chunk.size())) {
        return *defect;
    }
    return is_big_endian(chunk.data())
               ? detail::walk_definitions<std::endian::big>(chunk, visit)
               : detail::walk_definitions<std::endian::little>(chunk, visit);
}

inline ChunkEnd decode_translation(std::span<const uint8_t> chunk, Translation& translation) {
    return for_each_definition(chunk, [&](uint8_t id, auto& in, const uint8_t* end) {
        if (id == clock_offset_id) {
            detail::read_clock_offset(in, translation.clock_offsets);
        } else if (id == mapping_table_id) {
            const uint8_t mapping = in.byte();
            if (mapping < mapping_count) {
                translation.tables[mapping] = detail::read_mapping_table(in, end);
            }
        }
    });
}

// A location's definition file, as one chunk: the archive's chunk size must not be smaller.
template <std::endian Order = std::endian::native>
std::vector<uint8_t> encode_translation(const Translation& translation) {
    const auto max_size = [](const MappingTable& table) {
        return (3 + table.dense.size() + 2 * table.sparse.size()) * max_number_size;
    };
    size_t capacity = 2 * chunk_header_size + translation.clock_offsets.size() * 32;
    for (const MappingTable& table : translation.tables) {
        capacity += 1 + max_length_size + max_size(table);
    }
    std::vector<uint8_t> bytes(capacity);
    ByteWriter<Order> out{bytes.data()};
    out.chunk_header(1, 0);
    for (uint8_t mapping = 0; mapping < mapping_count; ++mapping) {
        const MappingTable& table = translation.tables[mapping];
        if (table.dense.empty() && table.sparse.empty()) {
            continue;
        }
        out.byte(mapping_table_id);
        out.with_length(max_size(table), [&] {
            out.byte(mapping);
            out.compressed(uint64_t{table.dense.size() + table.sparse.size()});
            out.byte(table.sparse.empty() ? dense_mapping : sparse_mapping);
            for (const uint64_t global : table.dense) {
                out.compressed(global);
            }
            for (const auto& [local, global] : table.sparse) {
                out.compressed(local);
                out.compressed(global);
            }
        });
    }
    for (const ClockOffset& offset : translation.clock_offsets) {
        out.byte(clock_offset_id);
        out.with_length(3 * max_number_size, [&] {
            out.full(offset.time);
            out.compressed(static_cast<uint64_t>(offset.offset));
            out.full(std::bit_cast<uint64_t>(offset.standard_deviation));
        });
    }
    out.end_of_file();
    bytes.resize(out.position - bytes.data());
    return bytes;
}

}  // namespace waitscope::codec
