#pragma once

#include "analysis/vocabulary.h"

namespace waitscope::analysis {

// As much about a call as the patterns need to know.
enum class CallKind : uint8_t {
    Other,  // Not a call of a parallel runtime.
    OtherMpi,
    Init,
    Finalize,
    BlockingSend,  // Send and Ssend, which may wait for the receiver.
    Sendrecv,
    WaitOne,   // Wait and Waitany.
    WaitMany,  // Waitall and Waitsome.
    Test,      // Test, Testany, Testall and Testsome.
};

constexpr bool is_mpi(CallKind kind) {
    return kind != CallKind::Other;
}

struct RegionTraits {
    CallKind kind = CallKind::Other;
    MetricId time_metric = "comp"_metric;    // Where the region's own time belongs.
    MetricId visit_metric = none<MetricId>;  // What its visits count as, besides `visits`.
};

// Goes by the name wherever it can: paradigms and roles differ from one recorder to the next.
RegionTraits traits_of(const trace::Region& region);

}  // namespace waitscope::analysis
