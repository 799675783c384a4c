#pragma once

#include <fmt/format.h>

#include "otf2/archive_writer.h"
#include "trace/problems.h"
#include "trace/properties.h"

// What all archives of ours have in common, recorded or imported.
namespace waitscope::otf2 {

// As Score-P numbers them. A process's streams come after its threads.
inline trace::LocationRef location_of(uint32_t rank, uint32_t thread) {
    return trace::LocationRef{(uint64_t{thread} << 32) | rank};
}

// The format's version, and the attributes and parameters of trace/properties.h.
void define_conventions(ArchiveWriter& writer);

template <class Lines>
void set_lines(ArchiveWriter& writer, const char* property, const Lines& lines) {
    constexpr size_t longest = 32 * size_t{1024};  // The anchor is a single chunk.
    if (!lines.empty()) {
        writer.set_property(property, fmt::format("{}", fmt::join(lines, "\n")).substr(0, longest));
    }
}

void set_import_problems(ArchiveWriter& writer, const trace::Problems& problems);

inline trace::Attribute number_attribute(trace::AttributeRef key, uint64_t value) {
    return {key, {trace::ValueType::Uint64, value}};
}

}  // namespace waitscope::otf2
