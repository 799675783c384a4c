// The profile, the timeline, both exports and "Why?" must give each function the same time.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "analysis/random_program.h"
#include "formats/ctf_reader.h"
#include "formats/perfetto/tracks.h"
#include "report/timeline/index.h"
#include "report/timeline/why.h"

namespace waitscope::test {
namespace {

using report::Nanoseconds;
using trace::LocationId;

// In nanoseconds and without callees, by location and function.
using FunctionTimes = std::map<std::pair<uint32_t, std::string>, double>;

struct SeenCall {
    uint32_t location;
    std::string name;
    int64_t start;
    int64_t end;
};

// Each location's calls must be in order of their starts, callers first.
FunctionTimes own_times_of(const std::vector<SeenCall>& calls) {
    FunctionTimes times;
    std::map<uint32_t, std::vector<SeenCall>> stacks;
    for (const SeenCall& call : calls) {
        std::vector<SeenCall>& stack = stacks[call.location];
        while (!stack.empty() && stack.back().end <= call.start) {
            stack.pop_back();
        }
        const auto length = static_cast<double>(call.end - call.start);
        times[{call.location, call.name}] += length;
        if (!stack.empty()) {
            times[{call.location, stack.back().name}] -= length;
        }
        stack.push_back(call);
    }
    return times;
}

FunctionTimes in_profile(const profile::Profile& profile, profile::MetricId metric) {
    FunctionTimes times;
    for (const profile::Cell& cell : profile.cells(metric)) {
        times[{raw(cell.location), profile.region_of(cell.path).name}] += cell.value * 1e9;
    }
    return times;
}

FunctionTimes in_timeline(const formats::Scene& scene, const report::TimelineIndex& index,
                          const report::Window& window) {
    FunctionTimes times;
    for (const nlohmann::json& entry : nlohmann::json::parse(index.times_of_regions(window))) {
        if (const size_t region = entry[0]; region < scene.regions().size()) {
            const std::string& name = scene.regions()[id_at<formats::RegionNumber>(region)].name;
            times[{raw(window.locations.front()), name}] += entry[1].get<double>();
        }
    }
    return times;
}

FunctionTimes in_timeline(const formats::Scene& scene) {
    const report::TimelineIndex index(scene);
    FunctionTimes times;
    for (const LocationId location : scene.partition().locations()) {
        times.merge(in_timeline(scene, index, {{location}, 0, scene.length(), 1}));
    }
    return times;
}

FunctionTimes in_perfetto(const Staged& staged) {
    const uint64_t first = formats::perfetto::track_id(formats::perfetto::TrackKind::Calls, 0);
    std::vector<SeenCall> calls;
    for (const PerfettoTrace::Slice& slice : perfetto_of(staged).slices) {
        if (slice.track - first < staged.result.profile.locations.size()) {
            calls.push_back(
                {static_cast<uint32_t>(slice.track - first), slice.name, slice.start, slice.end});
        }
    }
    return own_times_of(calls);
}

FunctionTimes in_ctf(const Path& anchor) {
    const CtfTrace trace(anchor);
    std::map<uint64_t, std::string> names;
    for (const CtfEvent& region : trace.named("GlobalDef_Region")) {
        const std::string& quoted = trace.strings.at(region["name"]);
        names[region["self"]] = quoted.substr(1, quoted.rfind('"') - 1);
    }
    std::vector<SeenCall> calls;
    std::map<uint64_t, std::vector<size_t>> open;
    for (const CtfEvent& event : trace.events) {
        const auto time = static_cast<int64_t>(event.time);
        if (event.name == "Event_Enter") {
            open[event["locationID"]].push_back(calls.size());
            calls.push_back({static_cast<uint32_t>(event["locationID"]), names.at(event["region"]),
                             time, time});
        } else if (event.name == "Event_Leave") {
            calls[open[event["locationID"]].back()].end = time;
            open[event["locationID"]].pop_back();
        }
    }
    return own_times_of(calls);
}

void expect_same_times(FunctionTimes seen, FunctionTimes expected, double tolerance) {
    for (const auto& [key, time] : seen) {
        expected.try_emplace(key, 0);
    }
    for (const auto& [key, time] : expected) {
        EXPECT_NEAR(seen[key], time, tolerance) << key.second << " on location " << key.first;
    }
}

// What a causer has spent in a function is what the timeline shows of it, without its waits there.
void expect_spent_as_shown(const formats::Scene& scene, const report::TimelineIndex& index,
                           LocationId causer, const analysis::Explanation& delay,
                           double tolerance) {
    const profile::Profile& profile = scene.result().profile;
    const auto& [totals, parts] = delay;
    FunctionTimes rest = in_timeline(
        scene, index,
        {{causer}, scene.nanoseconds(totals.since), scene.nanoseconds(totals.until), 1});
    const auto rest_in = [&](profile::CallPathId path) -> double& {
        return rest[{raw(causer), profile.region_of(path).name}];
    };
    // As in Scalasca, a wait that was under way when the two came in step is taken off whole.
    for (const analysis::Wait& wait : scene.analysis().delays().waits[causer]) {
        if (totals.since < wait.start + wait.duration && wait.start < totals.until) {
            rest_in(wait.path) -= static_cast<double>(scene.length_of(wait.duration));
        }
    }
    for (const analysis::Explanation::Part& part : parts) {
        const double left = rest_in(part.path) -= static_cast<double>(scene.length_of(part.spent));
        // Other call paths of the function may have time, and yet no extra work.
        const bool has_other_paths =
            std::ranges::count(profile.paths, profile.paths[part.path].region,
                               &profile::CallPath::region) > 1;
        EXPECT_NEAR(has_other_paths ? std::min(left, 0.0) : left, 0, tolerance)
            << profile.region_of(part.path).name << " at " << totals.since;
    }
}

// Shares of single waits add up to the short-term delay costs.
void expect_why_to_agree(const formats::Scene& scene, double tolerance) {
    const profile::Profile& profile = scene.result().profile;
    const report::TimelineIndex index(scene);
    std::vector<report::ExplainedWait> waits;
    for (const LocationId location : scene.partition().locations()) {
        for (const report::WaitSpan& span : scene.waits(location)) {
            waits.push_back({location, span});
        }
    }
    report::look_up_delays(scene, waits);
    ASSERT_FALSE(waits.empty());
    FunctionTimes shares;
    for (const report::ExplainedWait& wait : waits) {
        const analysis::Explanation& delay = wait.delay.value();
        expect_spent_as_shown(scene, index, wait.span.causer, delay, tolerance);
        for (const analysis::Explanation::Part& part : delay.parts) {
            shares[{raw(wait.span.causer), profile.region_of(part.path).name}] +=
                static_cast<double>(scene.length_of(part.extra)) * delay.totals.rate;
        }
    }
    FunctionTimes costs;
    for (const profile::MetricId id : profile.metrics.ids()) {
        const profile::Metric& metric = profile.metrics[id];
        if (metric.title == "short-term" && metric.name != "delay_ompidle") {
            for (const auto& [key, time] : in_profile(profile, id)) {
                costs[key] += time;
            }
        }
    }
    expect_same_times(shares, costs, tolerance);
}

// Only clocks whose ticks are no nanoseconds need a `tolerance` above the rounding of sums.
void expect_agreement(const Path& anchor, double tolerance = 2) {
    const Staged staged(anchor);
    const FunctionTimes profiled = in_profile(staged.result.profile, "time"_metric);
    ASSERT_GT(profiled.size(), 4);
    expect_same_times(in_timeline(staged.scene), profiled, tolerance);
    expect_same_times(in_perfetto(staged), profiled, tolerance);
    expect_why_to_agree(staged.scene, tolerance);
    if (!has_babeltrace()) {
        GTEST_SKIP() << "all but CTF agree; babeltrace2 is not installed";
    }
    // That export moves messages at one moment a nanosecond apart.
    expect_same_times(in_ctf(anchor), profiled, tolerance + 100);
}

// As the recorder writes it: only MPI calls are entered, and some of the gaps between them have
// samples.
void write_sampled_program(TestTrace& t, uint32_t ranks, uint32_t seed) {
    using namespace trace;
    const auto context = [&](const std::string& name, CallingContextRef parent) {
        return t.definitions().add_context(t.region(name), "", 0, parent, {});
    };
    const CallingContextRef main = context("main", none<CallingContextRef>);
    const CallingContextRef solve = context("solve", main);
    const std::array work{solve, context("smooth", solve), context("output", main)};
    const std::array barriers{context("MPI_Barrier", context("exchange", main)),
                              context("MPI_Barrier", solve)};
    std::mt19937 random(seed);
    for (uint64_t start = 0; start < 20'000'000; start += 100'000) {
        const CallingContextRef barrier = barriers[random() % barriers.size()];
        for (uint32_t rank = 0; rank < ranks; ++rank) {
            uint64_t time = start;
            while (random() % 3 == 0 && time < start + 50'000) {
                time += 1 + random() % 20'000;
                t[rank].at(time, CallingContextSample{work[random() % work.size()],
                                                      static_cast<uint32_t>(1 + random() % 3),
                                                      {}});
            }
            time += random() % 20'000;
            t[rank].at(time, CallingContextEnter{barrier, 3}).at(time, MpiCollectiveBegin{});
            t[rank].at(start + 99'000,
                       MpiCollectiveEnd{CollectiveOp::Barrier, world, UINT32_MAX, 0, 0});
            t[rank].at(start + 99'000, CallingContextLeave{barrier});
        }
    }
}

class Agreement : public testing::TestWithParam<uint32_t> {
protected:
    const uint32_t ranks = 2 + GetParam() % 4;
    TestTrace t{ranks, 1, Hosts::One, 1'000'000'000};
};

TEST_P(Agreement, HoldsForInstrumentedPrograms) {
    write_random_program(t, ranks, GetParam(), 60);
    expect_agreement(t.close().anchor);
}

TEST_P(Agreement, HoldsForSampledPrograms) {
    write_sampled_program(t, ranks, GetParam());
    expect_agreement(t.close().anchor);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Agreement, testing::Range(0U, 6U));

TEST(AgreementOnRealRuns, HoldsForADefaultRecording) {
    expect_agreement(SOURCE_DIR "/tests/samples/waitscope/archive-1");
}

TEST(AgreementOnRealRuns, HoldsForScorePsHybridTrace) {
    expect_agreement(SOURCE_DIR "/tests/samples/score-p/hybrid", 200);
}

}  // namespace
}  // namespace waitscope::test
