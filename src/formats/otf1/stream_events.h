#pragma once

#include "formats/otf1/conversion.h"

namespace waitscope::formats::otf1 {

// Converts the events of a GPU's stream. Kernels are its functions, and copies its one-sided
// operations.
class StreamEvents {
public:
    StreamEvents(Conversion& conversion, const Process& process);

    void add(uint64_t time, const Record& event);
    bool is_within_kernel() const { return kernel_.has_value(); }

private:
    void begin_copy(uint64_t time, const Record& event);
    void end(std::optional<otf2::Work>& work, uint64_t time);

    Conversion& conversion_;
    otf2::StreamId stream_;
    std::optional<otf2::Work> kernel_;
    std::optional<otf2::Work> copy_;
};

}  // namespace waitscope::formats::otf1
