#include "cli/open_trace.h"

#include <fmt/core.h>

#include "analysis/partition.h"
#include "archive/finish.h"
#include "archive/late_names.h"
#include "base/error.h"
#include "cli/common.h"
#include "cli/file_transfer.h"
#include "cli/live.h"
#include "formats/cube/cube.h"
#include "formats/import/import.h"

namespace waitscope::cli {
namespace {

bool is_whole_run(const Path& input) {
    const auto is_anchor = [](const Path& file) { return file.extension() == ".otf2"; };
    return is_anchor(input) || formats::is_cube(input) || formats::is_otf1(input) ||
           std::ranges::any_of(entries_of(input), is_anchor) ||
           archive::unfinished_recording_at(input).has_value();
}

// All get the definitions, and each the events that it will analyse.
std::vector<Delivery> deliveries_of(const otf2::ArchiveReader& archive, uint32_t ranks) {
    const otf2::ArchivePaths& paths = archive.paths();
    const trace::Definitions& definitions = archive.definitions();
    const std::vector<IdRange<trace::ProcessId>> shares = analysis::share_out(archive, ranks);
    std::vector<Delivery> deliveries;
    for (uint32_t rank = 1; rank < ranks; ++rank) {
        deliveries.push_back({paths.anchor, rank});
        deliveries.push_back({paths.global_definitions(), rank});
        for (const trace::ProcessId process : shares[rank]) {
            for (const trace::LocationId location : definitions.processes[process].locations) {
                deliveries.push_back({paths.events(definitions.locations[location].ref), rank});
                deliveries.push_back(
                    {paths.local_definitions(definitions.locations[location].ref), rank});
            }
        }
    }
    return deliveries;
}

}  // namespace

Path OpenTrace::prepare(const std::vector<Path>& inputs, bool is_live) {
    const Path& first = inputs.front();
    if (inputs.size() > 1 && std::ranges::any_of(inputs, is_whole_run)) {
        throw WrongCall(
            "each archive or .cubex file is a run of its own; give one, or compare them with "
            "`waitscope scale` or `waitscope diff`");
    }
    if (formats::is_cube(first)) {
        throw Error(first.string() + " is a profile, and has no events; this needs a trace");
    }
    if (inputs.size() == 1 && is_live && take_snapshot(first, imported_)) {
        return imported_->path();
    }
    if (inputs.size() == 1 && archive::finish_if_needed(first)) {
        tell(fmt::format("made an archive of the unfinished recording {}", first.string()));
    }
    if (inputs.size() == 1 && !formats::is_importable(first)) {
        return first;
    }
    formats::import_traces(inputs, imported_.emplace().path());
    return imported_->path();
}

OpenTrace::OpenTrace(const std::vector<Path>& inputs, std::span<const std::string> debug_folders,
                     bool is_live)
    : archive_(prepare(inputs, is_live)) {
    archive::name_stripped_functions(archive_.definitions(), debug_folders);
}

// Names matter only to the first rank, which makes the findings and writes.
OpenTrace::OpenTrace(const Path& trace, exchange::Exchange& exchange)
    : archive_(open_shared(trace, exchange)) {}

void OpenTrace::share(exchange::Exchange& exchange) const {
    exchange.broadcast(archive_.event_bytes());
    if (exchange.sum(imported_ ? 1 : 0) > 0) {
        send_files(exchange, imported_->path(), deliveries_of(archive_, exchange.size()));
    }
}

otf2::ArchiveReader OpenTrace::open_shared(const Path& trace, exchange::Exchange& exchange) {
    const std::vector<uint64_t> event_bytes = exchange.broadcast(std::vector<uint64_t>());
    if (const bool is_imported = exchange.sum(0) > 0; !is_imported) {
        return {trace, event_bytes};
    }
    receive_files(exchange, imported_.emplace().path());
    return {imported_->path(), event_bytes};
}

}  // namespace waitscope::cli
