#pragma once

#include "formats/import/capture.h"

namespace waitscope::formats {

// A collective of gloo, for the thread that asks for it.
struct GlooCollective {
    int64_t start;
    int64_t end;   // On gloo's own thread.
    uint64_t key;  // The same on all ranks.
};

// Those of each thread, in order of their starts.
IdVector<ThreadNumber, std::vector<GlooCollective>> match_gloo_collectives(Capture& capture);

}  // namespace waitscope::formats
