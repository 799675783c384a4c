#pragma once

#include <map>

#include "analysis/scan/call_stack.h"
#include "trace/events.h"

namespace waitscope::analysis {

// A trace's counters are metrics that follow the built-in ones.
constexpr MetricId metric_of(trace::CounterId counter) {
    return id_at<MetricId>(profile::built_in_metric_count + raw(counter));
}

// Charges what a counter has counted since its last reading to the call that is running. A counter
// that gives a level instead gets its mean over time, at the location's first call path.
class CounterRecords {
public:
    CounterRecords(const ScanContext& scan, CallStack& stack)
        : definitions_(scan.partition.definitions()), scan_(scan), stack_(stack) {}

    void on(const trace::Metric& event);
    void finish();

private:
    struct Reading {
        trace::TypedValue value;
        Ticks first_time;
        Ticks time;
        double integral = 0;
    };

    void read(trace::CounterId counter, trace::TypedValue value);

    const Definitions& definitions_;
    const ScanContext scan_;
    CallStack& stack_;
    std::map<trace::CounterId, Reading> readings_;
};

}  // namespace waitscope::analysis
