#pragma once

#include <unordered_map>

#include "formats/otf1/definitions.h"
#include "otf2/archive_writer.h"

namespace waitscope::formats::otf1 {

// What the conversion must know of a function.
enum class Purpose : uint8_t {
    Other,
    StartsSend,
    PostsReceive,
    WaitsForOne,
    WaitsForAll,
    Tests,
    Forks,  // Encloses a parallel region on its master thread.
    Parallel,
    WaitsForThread,
    Overhead,
    TracingOff,
    GpuIdle,
};

Purpose purpose_of(const Function& function, const Definitions& definitions);

// Defines in the archive what events refer to, each when it is first asked for.
class Catalog {
public:
    struct Region {
        trace::RegionRef ref;
        Purpose purpose;
        std::string name;
    };

    struct Comm {
        trace::CommRef ref;
        std::unordered_map<uint32_t, uint32_t> own_ranks;  // By those of the run.
    };

    struct Counter {
        trace::MetricRef ref;
        bool accumulates;
        trace::ValueType type;
    };

    Catalog(const Definitions& definitions, otf2::ArchiveWriter& writer, trace::Problems& problems)
        : definitions_(definitions), writer_(writer), problems_(problems) {}

    const Region& region(Token function);
    trace::RegionRef copy_region(const std::string& name);
    // A group that is not defined stands for all ranks.
    const Comm& comm(Token group);
    std::optional<uint32_t> rank_in(const Comm& comm, Token process) const;
    const Counter* counter(Token token);

private:
    trace::Region describe(const Function& function) const;
    void note_undefined(std::string_view what, Token token);

    const Definitions& definitions_;
    otf2::ArchiveWriter& writer_;
    trace::Problems& problems_;
    std::unordered_map<Token, Region> regions_;
    std::unordered_map<std::string, trace::RegionRef> copy_regions_;
    std::unordered_map<Token, Comm> comms_;
    std::unordered_map<Token, Counter> counters_;
};

}  // namespace waitscope::formats::otf1
