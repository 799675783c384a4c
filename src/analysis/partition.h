#pragma once

#include <functional>
#include <vector>

#include "analysis/options.h"
#include "analysis/vocabulary.h"
#include "exchange/exchange.h"
#include "otf2/archive_reader.h"
#include "trace/properties.h"

namespace waitscope::analysis {

// Runs work(0) to work(count - 1) on the analysis's threads.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

// The processes of each partition, so that all have about as many bytes of events.
std::vector<IdRange<ProcessId>> share_out(const otf2::ArchiveReader& archive, uint32_t partitions);

// A share of the trace: a range of whole processes. Tables have rows only for its locations, and
// whatever concerns another partition's locations goes through the exchange.
class Partition {
public:
    Partition(const otf2::ArchiveReader& archive, const Options& options,
              exchange::Exchange& exchange, store::Store& store);

    const Definitions& definitions() const { return definitions_; }
    const Options& options() const { return options_; }
    bool finds_all() const { return options_.patterns == Patterns::All; }
    bool is_summary() const { return is_summary_; }
    exchange::Exchange& exchange() const { return exchange_; }
    store::Store& store() const { return store_; }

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
    // The first location of the same process.
    LocationId first_location_beside(LocationId location) const {
        return locations_of(process_of(location)).first;
    }
    // Beside MPI ranks, other processes are a script's helpers.
    bool takes_part(ProcessId process) const {
        return definitions_.world_sizes.empty() || definitions_.processes[process].world;
    }
    uint32_t owner_of(ProcessId process) const;
    uint32_t owner_of(LocationId location) const { return owner_of(process_of(location)); }

    // Both run in parallel.
    void for_each_location(const std::function<void(LocationId)>& work) const;
    void for_each_process(const std::function<void(ProcessId)>& work) const;

    // For two passes that do not depend on each other. With several partitions they take turns,
    // since all must use the exchange in the same order.
    void side_by_side(const std::function<void()>& first,
                      const std::function<void()>& second) const;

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
    store::Store& store_;
    std::vector<IdRange<ProcessId>> shares_;  // Of all partitions.
    IdRange<ProcessId> processes_;
    IdRange<LocationId> locations_;

    bool is_summary_ = definitions_.properties.contains(trace::property::summary);
};

}  // namespace waitscope::analysis
