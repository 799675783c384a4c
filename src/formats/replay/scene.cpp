#include "formats/replay/scene.h"

#include <fmt/core.h>

#include <algorithm>

namespace waitscope::formats {
namespace {

// A loop of polls waits in pieces, which are drawn as one and may then reach into the next wait.
void remove_overlaps(store::Column<WaitSpan>& spans) {
    const auto overlaps = [](const WaitSpan& a, const WaitSpan& b) { return b.start < a.end; };
    if (std::adjacent_find(spans.begin(), spans.end(), overlaps) == spans.end()) {
        return;
    }
    store::sort(spans, [](const WaitSpan& a, const WaitSpan& b) { return a.start < b.start; });
    store::Column<WaitSpan> clipped(spans.store());
    for (size_t index = 0; index < spans.size(); ++index) {
        WaitSpan span = spans[index];
        if (index + 1 < spans.size()) {
            span.end = std::min(span.end, spans[index + 1].start);
        }
        if (span.start < span.end) {
            clipped.push_back(span);
        }
    }
    spans = std::move(clipped);
}

}  // namespace

bool Cut::has(trace::ProcessId process) const {
    return ranks.empty() || std::any_of(ranks.begin(), ranks.end(), [&](const auto& range) {
               return range.first <= raw(process) && raw(process) <= range.second;
           });
}

Scene::Scene(const analysis::Analysis& analysis, Cut cut)
    : analysis_(analysis),
      cut_(std::move(cut)),
      zero_(analysis.tables().zero),
      scale_(1e9 / static_cast<double>(definitions().ticks_per_second)),
      regions_(result().profile.regions.begin(), result().profile.regions.end()),
      waits_(partition()),
      unfed_(partition()) {
    regions_.add(analysis::describe(analysis::Artificial::NoRegion));
    partition().for_each_location([&](LocationId location) { draw_waits(location); });
}

void Scene::draw_waits(LocationId location) {
    const auto draw = [&](const analysis::Wait& wait, uint32_t index) {
        const WaitSpan span{nanoseconds(wait.start),
                            nanoseconds(wait.start + wait.duration),
                            wait.cause.location,
                            wait.path,
                            wait.metric,
                            index};
        if (span.start < span.end) {
            (result().profile.metrics[wait.metric].is_wait() ? waits_ : unfed_)[location].push_back(
                span);
        }
    };
    uint32_t index = 0;
    for (const analysis::Wait& wait : analysis_.tables().states.waits.waits[location]) {
        draw(wait, index++);
    }
    for (const analysis::Wait& wait : analysis_.tables().untraced_waits[location]) {
        draw(wait, WaitSpan::untraced);
    }
    for (const auto& [start, end, region] : scan().threads.management[location]) {
        unfed_[location].push_back({nanoseconds(start), nanoseconds(end), location,
                                    scan().calls[location].global_paths[region],
                                    "omp_management"_metric, WaitSpan::untraced});
    }
    remove_overlaps(waits_[location]);
    remove_overlaps(unfed_[location]);
}

std::string Scene::name_of(LocationId id) const {
    const trace::Location& location = definitions().locations[id];
    const std::string rank = fmt::format("rank {}", raw(location.process));
    if (location.kind != trace::LocationKind::Thread) {
        return fmt::format("{} {}", rank, location.name);
    }
    return location.thread == 0 ? rank : fmt::format("{} thread {}", rank, location.thread);
}

std::optional<WaitSpan> longest_wait(const Scene& scene, const analysis::Finding& finding) {
    std::optional<WaitSpan> longest;
    for (const LocationId location : finding.waiters) {
        for (const WaitSpan& wait : scene.waits(location)) {
            if (wait.metric == finding.metric && wait.path == finding.wait_path &&
                (!longest || wait.end - wait.start > longest->end - longest->start)) {
                longest = wait;
            }
        }
    }
    return longest;
}

}  // namespace waitscope::formats
