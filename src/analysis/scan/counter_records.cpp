#include "analysis/scan/counter_records.h"

#include <fmt/core.h>

namespace waitscope::analysis {
namespace {

using Mode = trace::Counter::Mode;
using trace::TypedValue;
using trace::ValueType;

// Integers are subtracted first: a cycle counter soon has more digits than a double.
double difference(TypedValue later, TypedValue earlier) {
    return later.type == ValueType::Double
               ? number_of(later) - number_of(earlier)
               : number_of(TypedValue{ValueType::Int64, later.bits - earlier.bits});
}

}  // namespace

void CounterRecords::on(const trace::Metric& event) {
    const auto counters = definitions_.metric_counters.find(event.metric);
    if (counters == definitions_.metric_counters.end()) {
        scan_.problems.note(ProblemKind::UndefinedReference, [&] {
            return fmt::format("metric {} on {}", raw(event.metric), stack_.where());
        });
        return;
    }
    for (size_t index = 0; index < std::min(event.values.size(), counters->second.size());
         ++index) {
        if (counters->second[index] != none<trace::CounterId>) {
            read(counters->second[index], event.values[index]);
        }
    }
}

void CounterRecords::read(trace::CounterId id, TypedValue value) {
    const trace::Counter& counter = definitions_.counters[id];
    const Ticks now = stack_.now();
    Reading& last = readings_.try_emplace(id, Reading{value, now, now}).first->second;
    if (counter.mode == Mode::Level) {
        last.integral += number_of(last.value) * static_cast<double>(now - last.time);
    } else {
        const double counted =
            counter.mode == Mode::Total ? difference(value, last.value) : number_of(value);
        if (counted != 0) {
            scan_.ledger.charge(metric_of(id), stack_.any_path(), counted * counter.scale);
        }
    }
    last.value = value;
    last.time = now;
}

void CounterRecords::finish() {
    for (const auto& [id, last] : readings_) {
        const trace::Counter& counter = definitions_.counters[id];
        if (counter.mode == Mode::Level) {
            const auto span = static_cast<double>(stack_.now() - last.first_time);
            const double rest =
                number_of(last.value) * static_cast<double>(stack_.now() - last.time);
            const double mean = span > 0 ? (last.integral + rest) / span : number_of(last.value);
            const LocalPathId path = scan_.calls.paths.empty() ? stack_.any_path() : LocalPathId{};
            scan_.ledger.charge(metric_of(id), path, mean * counter.scale);
        }
    }
}

}  // namespace waitscope::analysis
