#include "analysis/causes/cost_sweep.h"

namespace waitscope::analysis {

void CostSweep::prepare(const DelayTables& tables, LocationId location,
                        const Column<IdleRange>& idle, const std::vector<DelayKind>& kinds) {
    const auto place_of = [&](DelayKind kind) {
        return static_cast<uint32_t>(std::find(kinds.begin(), kinds.end(), kind) - kinds.begin());
    };
    const Column<Delay>& delays = tables.delays.rows[location];
    for (uint32_t index = 0; index < delays.size(); ++index) {
        const SyncInterval& interval = tables.delays.intervals[location][index];
        if (interval.first_wait < interval.end_wait) {
            const DelayContent& content = tables.delays.contents[location][index];
            flows_.push_back({interval.first_wait, interval.end_wait, index,
                              place_of(delay_kind_of(delays[index].metric)),
                              short_term_rate(tables.partition, delays[index], content),
                              content.extra_and_waiting});
        }
    }
    for (const IdleRange& range : idle) {
        flows_.push_back({range.first_wait, range.end_wait, no_delay, place_of(DelayKind::OmpIdle),
                          range.threads, 0});
    }
    if (!idle.empty()) {
        store::sort(flows_, [](const Flow& a, const Flow& b) { return a.end_wait < b.end_wait; });
    }
    for (const Wait& wait : tables.waits[location]) {
        const double duration =
            wait.metric == "mpi_finalize_wait"_metric ? 0 : static_cast<double>(wait.duration);
        steps_.push_back(
            {duration, wait.cause.location, tables.delays.of_waits[location][waits_left_++]});
    }
    flows_left_ = flows_.size();
    rates_.resize(kinds.size());
    costs_.grow_to(delays.size() * kinds.size(), -1);
}

}  // namespace waitscope::analysis
