#include "analysis/findings/contributions.h"

#include <numeric>

#include "trace/nameless.h"
#include "trace/python.h"

namespace waitscope::analysis {
namespace {

constexpr double least_share = 0.02;

bool is_nameless(const profile::Profile& profile, CallPathId path) {
    return trace::nameless_function(profile.region_of(path)).has_value();
}

// Of the library's functions that have over half of a script function's seconds, the innermost
// public one in Python. Without any, the outermost native one. An import is named as a whole.
CallPathId main_callee(const PathFacts& paths, const IdVector<CallPathId, double>& seconds,
                       CallPathId owner) {
    const profile::Profile& profile = paths.profile();
    IdVector<CallPathId, double> inclusive(seconds.size());
    for (size_t index = seconds.size(); index-- > raw(owner);) {
        const auto path = id_at<CallPathId>(index);
        inclusive[path] += paths.owner(path) == owner ? seconds[path] : 0;
        if (path != owner && paths.owner(path) == owner) {
            inclusive[profile.paths[path].parent] += inclusive[path];
        }
    }
    CallPathId callee = none<CallPathId>;
    for (const CallPathId path : seconds.ids()) {
        const trace::Region& region = profile.region_of(path);
        if (path == owner || paths.owner(path) != owner ||
            2 * inclusive[path] <= inclusive[owner]) {
            continue;
        }
        if (trace::is_import(region)) {
            return path;
        }
        if (trace::is_python(region) ? trace::is_public(region.name) : callee == none<CallPathId>) {
            callee = path;
        }
    }
    return callee;
}

}  // namespace

// Sleeping in one function is another cause than sleeping in the next, also through a helper.
FunctionKey function_of(const PathFacts& paths, CallPathId path) {
    const profile::Profile& profile = paths.profile();
    path = paths.owner(path);
    if (const auto nameless = trace::nameless_function(profile.region_of(path))) {
        return {std::hash<std::string_view>()(nameless->file_name), UINT64_MAX, 0};
    }
    const bool goes_by_callers =
        paths.traits(path).nature == Nature::OffCpu && paths.role(path) != PathRole::LostCpu;
    FunctionKey key{};
    for (uint64_t& region : key) {
        region = raw(profile.paths[path].region);
        const CallPathId parent = profile.paths[path].parent;
        path = goes_by_callers && parent != none<CallPathId> ? parent : path;
    }
    return key;
}

Contributions::Contributions(const PathFacts& paths, const IdVector<CallPathId, double>& seconds)
    : places_(seconds.size(), no_place),
      of_owners_(seconds.size()),
      total_(std::accumulate(seconds.begin(), seconds.end(), 0.0)) {
    for (const CallPathId path : seconds.ids()) {
        of_owners_[paths.owner(path)] += seconds[path];
    }
    add_functions(paths, of_owners_);
    add_callers(paths.profile(), of_owners_);
    for (const CallPathId path : seconds.ids()) {
        places_[path] = places_[paths.owner(path)];
    }
    for (Contribution& part : list_) {
        const trace::Region& region = paths.profile().region_of(part.path);
        if (part.scope == Contribution::Scope::Function &&
            (trace::is_python(region) || region.role == trace::RegionRole::Artificial)) {
            const CallPathId callee = main_callee(paths, seconds, part.path);
            const bool is_of_script =
                trace::is_python(region) ||
                (callee != none<CallPathId> && trace::is_python(paths.profile().region_of(callee)));
            part.callee = is_of_script ? callee : none<CallPathId>;
        }
    }
    sort();
}

void Contributions::add_functions(const PathFacts& paths,
                                  const IdVector<CallPathId, double>& seconds) {
    struct Sum {
        double seconds = 0;
        uint32_t place = no_place;
    };
    FlatMap<FunctionKey, Sum> functions;
    for (const CallPathId path : seconds.ids()) {
        if (seconds[path] > 0) {
            functions[function_of(paths, path)].seconds += seconds[path];
        }
    }
    for (const CallPathId path : seconds.ids()) {
        Sum* function = seconds[path] > 0 ? &functions[function_of(paths, path)] : nullptr;
        if (function == nullptr || function->seconds < least_share * total_) {
            continue;
        }
        if (function->place == no_place) {
            using enum Contribution::Scope;
            function->place = static_cast<uint32_t>(list_.size());
            list_.push_back(
                {path, is_nameless(paths.profile(), path) ? Library : Function, function->seconds});
        }
        CallPathId& costliest = list_[function->place].path;
        costliest = seconds[path] > seconds[costliest] ? path : costliest;
        places_[path] = function->place;
    }
}

// A root takes whatever is left, so that the contributions add up to the whole.
void Contributions::add_callers(const profile::Profile& profile,
                                const IdVector<CallPathId, double>& seconds) {
    IdVector<CallPathId, double> left_over(seconds.size());
    IdVector<CallPathId, uint32_t> place_of_subtree(seconds.size(), no_place);
    for (size_t index = seconds.size(); index-- > 0;) {
        const auto path = id_at<CallPathId>(index);
        const CallPathId parent = profile.paths[path].parent;
        left_over[path] += places_[path] == no_place ? seconds[path] : 0;
        if (left_over[path] <= 0) {
            continue;
        }
        if (left_over[path] >= least_share * total_ || parent == none<CallPathId>) {
            place_of_subtree[path] = static_cast<uint32_t>(list_.size());
            const bool is_only_its_own =
                places_[path] == no_place && left_over[path] == seconds[path];
            using enum Contribution::Scope;
            list_.push_back({path, is_only_its_own ? Function : Callees, left_over[path]});
        } else {
            left_over[parent] += left_over[path];
        }
    }
    for (const CallPathId path : seconds.ids()) {
        const CallPathId parent = profile.paths[path].parent;
        if (place_of_subtree[path] == no_place && parent != none<CallPathId>) {
            place_of_subtree[path] = place_of_subtree[parent];
        }
        if (places_[path] == no_place && seconds[path] > 0) {
            places_[path] = place_of_subtree[path];
        }
    }
}

void Contributions::sort() {
    std::vector<uint32_t> order(list_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater<>(),
                             [&](uint32_t place) { return list_[place].seconds; });
    std::vector<uint32_t> new_places(order.size());
    std::vector<Contribution> sorted;
    for (const uint32_t place : order) {
        new_places[place] = static_cast<uint32_t>(sorted.size());
        sorted.push_back(list_[place]);
    }
    list_ = std::move(sorted);
    for (uint32_t& place : places_) {
        place = place == no_place ? no_place : new_places[place];
    }
}

}  // namespace waitscope::analysis
