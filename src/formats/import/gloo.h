#pragma once

#include "formats/import/capture.h"

namespace waitscope::formats {

// A collective of gloo, on the thread that asks for it: its start, or its end on gloo's thread.
struct GlooMark {
    int64_t time;
    uint64_t key;  // The same on all ranks.
    bool is_end;
};

// The marks of each thread, in order of time.
IdVector<ThreadNumber, std::vector<GlooMark>> match_gloo_collectives(Capture& capture);

}  // namespace waitscope::formats
