#include "analysis/findings/call_sites.h"
#include "trace/python.h"

namespace waitscope::analysis {

namespace {

trace::ContextId users_caller(const Definitions& definitions, trace::ContextId call) {
    trace::ContextId caller = definitions.contexts[call].parent;
    for (; caller != none<trace::ContextId>; caller = definitions.contexts[caller].parent) {
        const trace::RegionId* region =
            definitions.region_ids.find(definitions.contexts[caller].region);
        if (region == nullptr || !trace::is_of_library(definitions.regions[*region])) {
            break;
        }
    }
    return caller;
}

}  // namespace

CallSites gather_call_sites(const Partition& partition, const Calls& calls) {
    struct Vote {
        CallPathId path;
        trace::ContextId context;
        Ticks time;
    };
    using Votes = std::map<std::pair<CallPathId, trace::ContextId>, Ticks>;
    Votes own;
    for (const CallTable& table : calls) {
        for (const LocalPathId id : table.paths.ids()) {
            const LocalPath& path = table.paths[id];
            if (path.holds_records && path.site.context != none<trace::ContextId>) {
                own[{table.global_paths[id], path.site.context}] += path.time;
            }
        }
    }
    std::vector<Vote> rows;
    for (const auto& [key, time] : own) {
        rows.push_back({key.first, key.second, time});
    }
    Votes all;
    for (const Vote& vote : partition.exchange().collect(std::move(rows))) {
        all[{vote.path, vote.context}] += vote.time;
    }

    const Definitions& definitions = partition.definitions();
    CallSites sites;
    std::map<CallPathId, Ticks> most;
    for (const auto& [key, time] : all) {
        const trace::ContextId caller = users_caller(definitions, key.second);
        if (caller == none<trace::ContextId> || time <= most[key.first]) {
            continue;
        }
        const trace::CallingContext& frame = definitions.contexts[caller];
        if (const auto file = definitions.strings.find(frame.file);
            file != definitions.strings.end() && frame.line > 0) {
            most[key.first] = time;
            sites[key.first] = {file->second, frame.line};
        }
    }
    return sites;
}

}  // namespace waitscope::analysis
