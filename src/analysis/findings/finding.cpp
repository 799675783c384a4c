#include "analysis/findings/finding.h"

#include <array>

namespace waitscope::analysis {

std::string_view name_of(FindingKind kind) {
    constexpr std::array names{"imbalance",  "moving_imbalance", "serial_section", "pipeline",
                               "dependency", "transfer",         "runtime",        "cpu_contention",
                               "lock",       "device",           "unexplained"};
    static_assert(names.size() == raw(FindingKind::Unexplained) + 1);
    return names[raw(kind)];
}

std::string_view name_of(Timing timing) {
    constexpr std::array names{"unknown", "set_up", "every_step", "some_steps", "growing", "end"};
    static_assert(names.size() == raw(Timing::End) + 1);
    return names[raw(timing)];
}

}  // namespace waitscope::analysis
