#include "formats/cube/derived.h"

#include <map>
#include <set>

#include "analysis/region_traits.h"

namespace waitscope::formats::cube {
namespace {

using profile::CallPathId;
using profile::Cell;
using profile::MetricId;
using profile::Profile;
using trace::LocationId;

struct Remainder {
    MetricId metric;
    MetricId whole;
    MetricId other_part;
};

constexpr Remainder remainders[] = {
    {"mpi_wait_direct_latesender"_metric, "mpi_latesender"_metric,
     "mpi_wait_indirect_latesender"_metric},
    {"mpi_wait_direct_latereceiver"_metric, "mpi_latereceiver"_metric,
     "mpi_wait_indirect_latereceiver"_metric},
    {"mpi_wait_terminal_ls"_metric, "mpi_latesender"_metric, "mpi_wait_propagating_ls"_metric},
    {"mpi_wait_terminal_lr"_metric, "mpi_latereceiver"_metric, "mpi_wait_propagating_lr"_metric},
    {"intra_partition_imbalance"_metric, "critical_imbalance_impact"_metric,
     "inter_partition_imbalance"_metric}};

void fill(Profile& profile, MetricId metric, std::vector<Cell> cells) {
    profile.metrics[metric].own_cells = profile::combined(std::move(cells), profile::Fold::Sum);
    profile.mark_as_held(metric);
}

void derive_remainders(Profile& profile) {
    for (const auto& [metric, whole, other_part] : remainders) {
        if (!profile.metrics[metric].is_held && profile.metrics[other_part].is_held) {
            fill(profile, metric,
                 profile::difference(profile.cells(whole), profile.cells(other_part)));
        }
    }
}

void derive_counts_of_calls(Profile& profile) {
    IdVector<trace::RegionId, MetricId> kinds;
    for (const trace::Region& region : profile.regions) {
        kinds.push_back(analysis::traits_of(region).visit_metric);
    }
    std::map<MetricId, std::vector<Cell>> counts;
    for (const Cell& cell : profile.cells("visits"_metric)) {
        const MetricId metric = kinds[profile.paths[cell.path].region];
        if (metric != none<MetricId> && !profile.metrics[metric].is_held) {
            counts[metric].push_back(cell);
        }
    }
    for (auto& [metric, cells] : counts) {
        fill(profile, metric, std::move(cells));
    }
}

// The outermost parallel region or task of each call path, and none in serial code.
IdVector<CallPathId, CallPathId> threaded_roots(const Profile& profile) {
    IdVector<CallPathId, CallPathId> roots;
    for (const CallPathId path : profile.paths.ids()) {
        const CallPathId parent = profile.paths[path].parent;
        const CallPathId inherited = parent == none<CallPathId> ? parent : roots[parent];
        const trace::Region& region = profile.region_of(path);
        const bool begins_one = region.name.starts_with("!$omp parallel") ||
                                region.role == trace::RegionRole::Parallel ||
                                region.role == trace::RegionRole::Task;
        roots.push_back(inherited == none<CallPathId> && begins_one ? path : inherited);
    }
    return roots;
}

// A worker idles while its master runs serial code, or a parallel region that it never enters.
void derive_idle_threads(Profile& profile) {
    const IdVector<CallPathId, CallPathId> roots = threaded_roots(profile);
    std::map<uint32_t, std::vector<Cell>> times_of_masters;
    std::map<LocationId, std::set<CallPathId>> entered_by_workers;
    for (const Cell& cell : profile.cells("time"_metric)) {
        const profile::Location& location = profile.locations[cell.location];
        if (location.thread == 0) {
            times_of_masters[location.rank].push_back(cell);
        } else if (location.kind == trace::LocationKind::Thread &&
                   roots[cell.path] != none<CallPathId>) {
            entered_by_workers[cell.location].insert(roots[cell.path]);
        }
    }
    std::vector<Cell> idle;
    std::vector<Cell> left_out;
    for (const auto& [worker, entered] : entered_by_workers) {
        for (const Cell& cell : times_of_masters[profile.locations[worker].rank]) {
            const CallPathId root = roots[cell.path];
            if (root == none<CallPathId>) {
                idle.push_back({cell.path, worker, cell.value});
            } else if (!entered.contains(root) &&
                       profile.region_of(root).role != trace::RegionRole::Task) {
                left_out.push_back({root, worker, cell.value});
            }
        }
    }
    fill(profile, "omp_idle_threads"_metric, std::move(idle));
    fill(profile, "omp_limited_parallelism"_metric, std::move(left_out));
}

}  // namespace

void derive_metrics(Profile& profile) {
    derive_remainders(profile);
    derive_counts_of_calls(profile);
    if (profile.metrics["time"_metric].is_held &&
        !profile.metrics["omp_idle_threads"_metric].is_held) {
        derive_idle_threads(profile);
    }
}

}  // namespace waitscope::formats::cube
