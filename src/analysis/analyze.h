#pragma once

#include <memory>

#include "analysis/causes/critical_path.h"
#include "analysis/causes/extra_work.h"
#include "analysis/findings/steps.h"
#include "analysis/result.h"
#include "analysis/summary/gather.h"
#include "analysis/wait_states.h"
#include "exchange/alone.h"

namespace waitscope::analysis {

// All that an analysis keeps of one partition's locations.
struct Tables {
    TimeMaps corrections;
    WaitStates states;
    // With Scalasca's patterns: the waits that it does not trace to causes, which `states` then
    // lacks.
    Table<Wait> untraced_waits;
    Table<CriticalSegment> critical_path;
    Delays delays;
    Column<StepSpan> steps;
    TraceExtent extent;
    Ticks zero;  // From which the points in time that users see are counted.
};

// An analysed trace: its result, and the tables behind that. It needs the archive for as long as it
// lives.
class Analysis {
public:
    // With an exchange, only this partition's part. All partitions must then be made together, and
    // the first one's result is the whole one.
    Analysis(const otf2::ArchiveReader& archive, Options options,
             exchange::Exchange* exchange = nullptr);
    Analysis(const Analysis&) = delete;
    Analysis& operator=(const Analysis&) = delete;

    const otf2::ArchiveReader& archive() const { return archive_; }
    const Partition& partition() const { return partition_; }
    const Tables& tables() const { return tables_; }
    const Result& result() const { return result_; }
    // For what is learnt from the tables later.
    Result& result() { return result_; }
    Result take_result() { return std::move(result_); }

    MessageReader messages() const {
        const WaitStates& states = tables_.states;
        return {partition_, states.scan.calls, states.scan.point_to_point, states.messages};
    }
    DelayTables delays() const {
        return {partition_, tables_.states.scan.calls, tables_.states.waits.waits, tables_.delays};
    }

private:
    const otf2::ArchiveReader& archive_;
    const Options options_;
    exchange::Alone alone_;
    store::Store store_;
    const Partition partition_;
    Result result_;
    const Tables tables_;
};

// Only the result. It does not depend on the number of partitions or threads, or on the budget. One
// partition is fastest, since its threads share all rows without copying them.
Result analyze(const otf2::ArchiveReader& archive, const Options& options, uint32_t partitions = 1);

}  // namespace waitscope::analysis
