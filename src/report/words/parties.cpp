#include "report/words/parties.h"

#include <fmt/core.h>

#include <set>

#include "analysis/causes/delay_kind.h"
#include "analysis/region_traits.h"
#include "base/file.h"
#include "base/text.h"
#include "report/phrases.h"
#include "trace/nameless.h"
#include "trace/python.h"

namespace waitscope::report {
namespace {

using analysis::Result;
using trace::LocationId;
using Locations = std::vector<LocationId>;

bool are_streams(const Result& result, const Locations& locations) {
    return !locations.empty() && std::ranges::all_of(locations, [&](LocationId location) {
        return result.profile.locations[location].kind == trace::LocationKind::Stream;
    });
}

Party party_of_streams(const Result& result, const Locations& streams) {
    const std::vector<uint32_t> ranks = result.ranks_of(streams);
    if (ranks.size() > 1) {
        return {"the devices of " + rank_ranges(ranks), false, true};
    }
    const trace::DeviceId device = result.profile.locations[streams.front()].device;
    const bool has_one_device =
        device != none<trace::DeviceId> && std::ranges::all_of(streams, [&](LocationId stream) {
            return result.profile.locations[stream].device == device;
        });
    return {fmt::format("{}'s {}", rank_ranges(ranks),
                        has_one_device ? result.profile.devices[device].title() : "device"),
            true, true};
}

// "rank 0 and workers 1-2". Whose workers they are is said only if that could be another rank.
std::string name_of_processes(const Result& result, const Locations& locations) {
    Locations ranks;
    Locations workers;
    std::set<uint32_t> parents;
    for (const LocationId id : locations) {
        const trace::ProcessId parent = result.profile.locations[id].parent;
        (parent == none<trace::ProcessId> ? ranks : workers).push_back(id);
        parents.insert(raw(parent));
    }
    parents.erase(raw(none<trace::ProcessId>));
    std::string name = ranks.empty() && !workers.empty() ? "" : rank_ranges(result.ranks_of(ranks));
    if (!workers.empty()) {
        name += (name.empty() ? "" : " and ") + number_ranges("worker", result.ranks_of(workers));
        const bool has_other_ranks = result.run.ranks > result.worker_count() + 1;
        name += has_other_ranks ? " of " + rank_ranges(std::vector(parents.begin(), parents.end()))
                                : "";
    }
    return name;
}

Party party_of(const Result& result, const Locations& locations, bool as_threads) {
    if (are_streams(result, locations)) {
        return party_of_streams(result, locations);
    }
    const std::vector<uint32_t> ranks = result.ranks_of(locations);
    if (!as_threads) {
        return {name_of_processes(result, locations), ranks.size() == 1};
    }
    std::set<uint32_t> threads;
    for (const LocationId location : locations) {
        threads.insert(result.profile.locations[location].thread);
    }
    const std::string of_ranks =
        result.run.ranks > 1 ? " of " + name_of_processes(result, locations) : "";
    return {number_ranges("thread", std::vector(threads.begin(), threads.end())) + of_ranks,
            threads.size() == 1};
}

// Without those that have the name of one of `others`.
Locations without(const Result& result, Locations locations, const Locations& others,
                  bool as_threads) {
    const auto name_of = [&](LocationId id) {
        const profile::Location& location = result.profile.locations[id];
        return as_threads ? location.thread : location.rank;
    };
    std::set<uint32_t> names;
    for (const LocationId other : others) {
        names.insert(name_of(other));
    }
    std::erase_if(locations,
                  [&](LocationId location) { return names.contains(name_of(location)); });
    return locations;
}

// Whether the two sides are named as threads, and not as ranks.
bool is_among_threads(const Result& result, const analysis::Finding& finding,
                      const Locations& both) {
    const analysis::DelayKind kind = analysis::delay_kind_of(finding.metric);
    if (kind == analysis::DelayKind::Wakeup || finding.metric == "semaphore_contention"_metric) {
        return result.ranks_of(both).size() == 1;
    }
    const bool is_wait = finding.metric == "omp_idle_threads"_metric ||
                         result.profile.metrics[finding.metric].is_wait();
    return (is_wait && analysis::is_among_threads(kind)) ||
           (result.run.ranks == 1 && result.run.threads > 1 &&
            finding.kind != analysis::FindingKind::Device);
}

// "crunch (pool.py:6)", and what of a library it spends that time in.
std::string script_phrase(const profile::Profile& profile, const analysis::Contribution& work) {
    const trace::Region& region = profile.region_of(work.path);
    std::string own = fmt::format("{} ({}:{})", short_name(region.name),
                                  Path(region.file).filename().string(), region.line);
    if (work.callee == none<profile::CallPathId>) {
        return own;
    }
    const trace::Region& callee = profile.region_of(work.callee);
    const auto nameless = trace::nameless_function(callee);
    const std::string called = trace::is_import(callee)
                                   ? "imports"
                                   : short_name(nameless ? nameless->file_name : callee.name);
    return trace::is_python(region) ? own + ", and there in " + called : called;
}

}  // namespace

Parties::Parties(const Result& result, const analysis::Finding& finding) {
    Locations waiting = finding.waiters;
    Locations causing = finding.waited_for;
    Locations both;
    std::ranges::set_union(finding.waiters, finding.waited_for, std::back_inserter(both));
    const bool are_threads = is_among_threads(result, finding, both);
    if (are_streams(result, waiting) == are_streams(result, causing) && !causing.empty()) {
        Locations only_waiting = without(result, waiting, causing, are_threads);
        Locations only_causing = without(result, causing, waiting, are_threads);
        are_same = only_waiting.empty() && only_causing.empty();
        if (!only_waiting.empty()) {
            waiting = std::move(only_waiting);
        } else if (!only_causing.empty()) {
            causing = std::move(only_causing);
        }
    }
    all = party_of(result, both, are_threads);
    waiters = party_of(result, waiting, are_threads);
    causers = party_of(result, causing, are_threads);
}

std::string work_phrase(const profile::Profile& profile, const analysis::Contribution& work,
                        size_t columns) {
    const trace::Region& region = profile.region_of(work.path);
    if (region.name == analysis::stream_idle_name) {
        return "the gaps between pieces of work";
    }
    const auto nameless = trace::nameless_function(region);
    if (nameless && work.scope == analysis::Contribution::Scope::Library) {
        return short_name(nameless->file_name) + " (no symbols)";
    }
    if (work.scope == analysis::Contribution::Scope::Function &&
        (trace::is_python(region) || work.callee != none<profile::CallPathId>)) {
        return script_phrase(profile, work);
    }
    const std::string where = path_phrase(profile, work.path, columns);
    if (work.scope == analysis::Contribution::Scope::Callees) {
        return "functions under " + where;
    }
    const bool is_program = profile.paths[work.path].parent == none<profile::CallPathId> &&
                            region.role == trace::RegionRole::Artificial;
    return is_program ? where + "'s own code" : where;
}

std::string cause_phrase(const profile::Profile& profile, const analysis::Finding& finding) {
    if (!finding.contributions.empty()) {
        return work_phrase(profile, finding.contributions.front(), item_columns);
    }
    return finding.cause ? work_phrase(profile, {finding.cause->path}, item_columns) : "";
}

}  // namespace waitscope::report
