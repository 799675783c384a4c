#pragma once

#include "analysis/region_traits.h"

namespace waitscope::analysis {

// Regions that stand for events other than Enter and Leave.
enum class Artificial : uint32_t {
    BufferFlush,
    MeasurementOff,
    NoRegion,
    Threads,
    Tasks,
    CopyIn,
    CopyOut,
    StreamIdle,
};

trace::Region describe(Artificial region);

// Names any region that a call path can hold, with the same value in every partition.
struct RegionKey {
    enum class Origin : uint32_t { Defined, Undefined, Program, Artificial };

    Origin origin;
    uint32_t id;

    static RegionKey of(trace::RegionId region) { return {Origin::Defined, raw(region)}; }
    static RegionKey of(Artificial region) { return {Origin::Artificial, raw(region)}; }
    static RegionKey of_program(trace::StringRef name) { return {Origin::Program, raw(name)}; }

    bool operator==(const RegionKey&) const = default;
};

class RegionCatalog {
public:
    explicit RegionCatalog(const Definitions& definitions);

    RegionKey key_of(trace::RegionRef ref) const;
    RegionTraits traits(RegionKey key) const;
    RegionTraits traits_on_stream(RegionKey key) const;
    trace::Region describe(RegionKey key) const;

private:
    const Definitions& definitions_;
    IdVector<trace::RegionId, RegionTraits> traits_;
};

}  // namespace waitscope::analysis
