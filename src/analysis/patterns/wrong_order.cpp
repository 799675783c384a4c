#include "analysis/patterns/wrong_order.h"

namespace waitscope::analysis {

void WrongOrder::expose(Ticks send_time, uint32_t sender) {
    const auto is_exposed = [&](const LateSender& late) { return late.send_time > send_time; };
    for (const LateSender& late : recent_) {
        if (is_exposed(late)) {
            const bool same = late.sender == sender;
            ledger_.charge(same ? "mpi_lswo_same"_metric : "mpi_lswo_different"_metric, late.path,
                           late.waited);
            ledger_.charge(late.has_data ? "mpi_clswo_count"_metric : "mpi_slswo_count"_metric,
                           late.path, 1);
        }
    }
    std::erase_if(recent_, is_exposed);
    latest_send_ = send_time;
}

}  // namespace waitscope::analysis
