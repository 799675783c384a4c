#pragma once

#include <cstdint>
#include <vector>

namespace waitscope::archive {

// Maps a device's nanoseconds onto the host's ticks, from moments that are known to lie before or
// after a time of the host. The offset stays constant as long as they allow, so that durations are
// the device's own, and changes only where the two clocks have drifted apart.
class DeviceClock {
public:
    explicit DeviceClock(long double ticks_per_nanosecond) : rate_(ticks_per_nanosecond) {}

    void add_not_before(uint64_t device_time, uint64_t ticks) { add(device_time, ticks, false); }
    void add_not_after(uint64_t device_time, uint64_t ticks) { add(device_time, ticks, true); }

    // Once all are added.
    void fit();
    // It never decreases.
    int64_t ticks_at(uint64_t device_time) const;

private:
    struct Bound {
        uint64_t time;
        int64_t offset;
        bool is_upper;
    };

    struct Knot {
        uint64_t time;
        int64_t ticks;
    };

    void add(uint64_t device_time, uint64_t ticks, bool is_upper);
    int64_t scaled(uint64_t device_time) const;
    void add_knot(uint64_t time, int64_t offset);

    long double rate_;
    uint64_t origin_ = 0;
    std::vector<Bound> bounds_;
    std::vector<Knot> knots_;
};

}  // namespace waitscope::archive
