#include "report/timeline/why.h"

#include <algorithm>
#include <cmath>

namespace waitscope::report {
namespace {

using analysis::Explanation;

// The smaller ones are summed up, under the path -1.
constexpr size_t most_parts = 8;

Nanoseconds share_of_wait(const formats::Scene& scene, const Explanation& delay,
                          trace::Ticks ticks) {
    return scene.length_of(std::llround(static_cast<double>(ticks) * delay.totals.rate));
}

void write_parts(JsonWriter& json, const formats::Scene& scene, const Explanation& delay) {
    const auto write = [&](int64_t path, const Explanation::Part& part) {
        json.tuple(path, scene.length_of(part.spent), scene.length_of(part.extra),
                   share_of_wait(scene, delay, part.extra));
    };
    Explanation::Part others{};
    for (size_t index = 0; index < delay.parts.size(); ++index) {
        const Explanation::Part& part = delay.parts[index];
        if (index < most_parts) {
            write(raw(part.path), part);
        } else {
            others.spent += part.spent;
            others.extra += part.extra;
        }
    }
    if (others.extra > 0) {
        write(-1, others);
    }
}

Nanoseconds unexplained_part(const formats::Scene& scene, const ExplainedWait& wait,
                             const Explanation& delay) {
    if (!scene.result().profile.metrics[wait.span.metric].is_wait()) {
        return 0;
    }
    trace::Ticks filled = delay.totals.waiting;
    for (const Explanation::Part& part : delay.parts) {
        filled += part.extra;
    }
    const trace::Ticks duration =
        scene.analysis().delays().waits[wait.location][wait.span.index].duration;
    return std::max<Nanoseconds>(0,
                                 scene.length_of(duration) - share_of_wait(scene, delay, filled));
}

void write_delay(JsonWriter& json, const formats::Scene& scene, const ExplainedWait& wait,
                 const Explanation& delay) {
    const Explanation::Totals& totals = delay.totals;
    json.value(scene.nanoseconds(totals.until) - scene.nanoseconds(totals.since));
    json.value(scene.length_of(totals.waiting));
    json.value(share_of_wait(scene, delay, totals.waiting));
    json.value(scene.length_of(totals.outside));
    json.value(unexplained_part(scene, wait, delay));
    json.value(totals.is_compared ? 1 : 0);
    write_parts(json, scene, delay);
}

}  // namespace

std::optional<WaitSpan> wait_at(const store::Column<WaitSpan>& waits, Nanoseconds start) {
    const auto found = std::partition_point(
        waits.begin(), waits.end(), [&](const WaitSpan& wait) { return wait.start < start; });
    return found != waits.end() && found->start == start ? std::optional(*found) : std::nullopt;
}

void look_up_delays(const formats::Scene& scene, std::span<ExplainedWait> waits) {
    std::vector<analysis::WaitName> names;
    for (const ExplainedWait& wait : waits) {
        if (wait.span.index != WaitSpan::untraced) {
            names.push_back({wait.location, wait.span.index});
        }
    }
    std::vector<Explanation> delays =
        analysis::explain(scene.analysis().delays(), scene.scan().locations, names);
    auto next = delays.begin();
    for (ExplainedWait& wait : waits) {
        if (wait.span.index != WaitSpan::untraced) {
            wait.delay = std::move(*next++);
        }
    }
}

void write_causes(JsonWriter& json, const formats::Scene& scene,
                  std::span<const ExplainedWait> waits) {
    json.array(waits, [&](const ExplainedWait& wait) {
        const std::optional<Explanation>& delay = wait.delay;
        json.value(raw(wait.span.path));
        json.value(raw(wait.span.causer));
        json.value(delay ? wait.span.start - scene.nanoseconds(delay->totals.since) : 0);
        json.value(delay && delay->totals.next
                       ? wait.span.end - scene.nanoseconds(delay->totals.next_start)
                       : 0);
    });
}

void write_delays(JsonWriter& json, const formats::Scene& scene,
                  std::span<const ExplainedWait> waits) {
    json.array(waits, [&](const ExplainedWait& wait) {
        json.array([&] {
            if (wait.delay) {
                write_delay(json, scene, wait, *wait.delay);
            }
        });
    });
}

}  // namespace waitscope::report
