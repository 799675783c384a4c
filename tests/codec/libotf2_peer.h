#pragma once

#include <ostream>
#include <random>
#include <vector>

#include "base/file.h"
#include "codec/translation.h"

// libotf2's side of the differential tests. It knows the records only from libotf2's own
// signatures, so that a field of the wrong width or in the wrong place on our side shows.
namespace waitscope::test {

// Any event. Arrays are spelled as their length and then their elements.
struct Logged {
    uint8_t id = 0;  // 0 for an unknown record.
    uint64_t time = 0;
    std::vector<uint64_t> fields{};
    std::vector<uint64_t> attributes{};  // Key, type and bits of each.

    bool operator==(const Logged&) const = default;
    friend std::ostream& operator<<(std::ostream& out, const Logged& event);
};

using Log = std::vector<Logged>;
using Random = std::mt19937_64;

// Every kind of record, with attributes, and numbers of every length.
Log random_log(Random& random, size_t events);

// Writes an archive with the one location 0.
void write_with_libotf2(const Path& directory, const Log& log,
                        const codec::Translation& translation);

Log read_with_libotf2(const Path& anchor, uint64_t location);

}  // namespace waitscope::test
