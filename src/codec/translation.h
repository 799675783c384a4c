#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "trace/events.h"

// What turns a location's own refs and clock into those of the whole trace.
namespace waitscope::codec {

// In OTF2's order, which is also that of the value types from String on.
enum class Mapping : uint8_t {
    String,
    Attribute,
    Location,
    Region,
    Group,
    Metric,
    Comm,
    Parameter,
    Window,
    SourceCodeLocation,
    CallingContext,
    InterruptGenerator,
    IoFile,
    IoHandle,
    LocationGroup,
    None,
};
inline constexpr size_t mapping_count = static_cast<size_t>(Mapping::None);

template <class Field>
inline constexpr Mapping mapping_for = Mapping::None;

#define WAITSCOPE_MAPPED(name) \
    template <>                \
    inline constexpr Mapping mapping_for<trace::name##Ref> = Mapping::name
WAITSCOPE_MAPPED(String);
WAITSCOPE_MAPPED(Attribute);
WAITSCOPE_MAPPED(Region);
WAITSCOPE_MAPPED(Group);
WAITSCOPE_MAPPED(Metric);
WAITSCOPE_MAPPED(Comm);
WAITSCOPE_MAPPED(Parameter);
WAITSCOPE_MAPPED(Window);
WAITSCOPE_MAPPED(CallingContext);
WAITSCOPE_MAPPED(InterruptGenerator);
WAITSCOPE_MAPPED(IoFile);
WAITSCOPE_MAPPED(IoHandle);
#undef WAITSCOPE_MAPPED

constexpr Mapping mapping_of(trace::ValueType type) {
    if (type < trace::ValueType::String || type > trace::ValueType::LocationGroup) {
        return Mapping::None;
    }
    return static_cast<Mapping>(static_cast<int>(type) -
                                static_cast<int>(trace::ValueType::String));
}

// A table is either dense or sparse. A ref that it lacks stands for itself.
struct MappingTable {
    std::vector<uint64_t> dense;
    std::vector<std::pair<uint64_t, uint64_t>> sparse;  // Sorted.

    [[gnu::always_inline]] uint64_t operator()(uint64_t local) const {
        if (local < dense.size()) {
            return dense[local];
        }
        return sparse.empty() ? local : search(local);
    }

    [[gnu::noinline]] uint64_t search(uint64_t local) const {
        const auto found = std::lower_bound(sparse.begin(), sparse.end(), std::pair(local, 0UL));
        return found != sparse.end() && found->first == local ? found->second : local;
    }
};

struct ClockOffset {
    uint64_t time;
    int64_t offset;
    double standard_deviation = 0;
};

struct Translation {
    std::array<MappingTable, mapping_count> tables;
    std::vector<ClockOffset> clock_offsets;  // Times strictly ascend.

    MappingTable& table(Mapping mapping) { return tables[static_cast<size_t>(mapping)]; }
    const MappingTable& table(Mapping mapping) const {
        return tables[static_cast<size_t>(mapping)];
    }
};

// Interpolates between clock offsets, tick for tick as libotf2 does: a single offset has no effect,
// the outer intervals extend without end, and the current interval only ever moves forward.
class ClockInterpolator {
public:
    explicit ClockInterpolator(std::span<const ClockOffset> offsets) : rest_(offsets) {
        if (rest_.size() >= 2) {
            enter_interval();
        }
    }

    [[gnu::always_inline]] uint64_t operator()(uint64_t time) {
        return rest_.size() < 2 ? time : interpolate(time);
    }

private:
    uint64_t interpolate(uint64_t time) {
        while (rest_.size() > 2 && time > rest_[1].time)
            [[unlikely]] {
                rest_ = rest_.subspan(1);
                enter_interval();
            }
        const uint64_t begin = rest_[0].time;
        const double distance =
            time >= begin ? static_cast<double>(time - begin) : -static_cast<double>(begin - time);
        const double drift = std::clamp(slope_ * distance, -0x1p62, 0x1p62);
        return time + static_cast<uint64_t>(rest_[0].offset) +
               static_cast<uint64_t>(static_cast<int64_t>(std::rint(drift)));
    }

    void enter_interval() {
        const auto change = static_cast<int64_t>(static_cast<uint64_t>(rest_[1].offset) -
                                                 static_cast<uint64_t>(rest_[0].offset));
        slope_ = static_cast<double>(change) / static_cast<double>(rest_[1].time - rest_[0].time);
    }

    std::span<const ClockOffset> rest_;
    double slope_ = 0;
};

}  // namespace waitscope::codec
