#pragma once

#include <functional>
#include <vector>

#include "analysis/options.h"
#include "analysis/timeline.h"
#include "exchange/exchange.h"

namespace waitscope::analysis {

// Runs work(0) to work(count - 1) on the analysis's threads.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

// A share of the trace: a range of whole processes, with a timeline for each of their locations.
// Whatever concerns another partition's locations goes through the exchange.
class Partition {
public:
    // `weights` gives each process's share of the work.
    Partition(const Definitions& definitions, const Options& options, exchange::Exchange& exchange,
              const IdVector<ProcessId, uint64_t>& weights);

    const Definitions& definitions() const { return definitions_; }
    const Options& options() const { return options_; }
    bool finds_all() const { return options_.patterns == Patterns::All; }
    bool is_summary() const { return is_summary_; }
    exchange::Exchange& exchange() const { return exchange_; }

    IdRange<ProcessId> processes() const { return processes_; }
    bool is_thread(LocationId location) const {
        return definitions_.locations[location].kind == trace::LocationKind::Thread;
    }
    bool is_stream(LocationId location) const {
        return definitions_.locations[location].kind == trace::LocationKind::Stream;
    }
    IdRange<LocationId> locations() const { return locations_; }
    IdRange<LocationId> locations_of(ProcessId process) const {
        return definitions_.processes[process].locations;
    }
    ProcessId process_of(LocationId location) const {
        return definitions_.locations[location].process;
    }
    uint32_t owner_of(ProcessId process) const;
    uint32_t owner_of(LocationId location) const { return owner_of(process_of(location)); }

    Timeline& operator[](LocationId location) { return timelines_[locations_.offset(location)]; }
    const Timeline& operator[](LocationId location) const {
        return timelines_[locations_.offset(location)];
    }
    const Call& call_at(const Place& place) const {
        return (*this)[place.location].calls[place.point.call];
    }
    std::vector<Timeline>& timelines() { return timelines_; }
    const std::vector<Timeline>& timelines() const { return timelines_; }

    // Both run in parallel.
    void for_each_timeline(const std::function<void(Timeline&)>& work);
    void for_each_process(const std::function<void(ProcessId)>& work) const;

    void report_progress(double fraction) const {
        if (options_.progress) {
            options_.progress(fraction);
        }
    }

    // "rank 3" or "rank 3 thread 1", for messages.
    std::string name_of(LocationId location) const;

private:
    const Definitions& definitions_;
    const Options& options_;
    exchange::Exchange& exchange_;
    std::vector<ProcessId> ends_;  // Of each partition's range.
    IdRange<ProcessId> processes_;
    IdRange<LocationId> locations_;
    std::vector<Timeline> timelines_;
    bool is_summary_ = definitions_.properties.contains(trace::property::summary);
};

}  // namespace waitscope::analysis
