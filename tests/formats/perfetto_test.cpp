#include "formats/perfetto/perfetto.h"

#include "base/text.h"
#include "formats/exported.h"
#include "formats/perfetto_reader.h"

namespace waitscope::test {
namespace {

using testing::ElementsAre;

// "send 1 -> receive 2", with the pids; a stream has none.
std::map<std::string, int> arrows_in(const PerfettoTrace& trace) {
    std::map<std::string, int> counts;
    const auto describe = [&](size_t index) {
        const PerfettoTrace::Slice& slice = trace.slices[index];
        return slice.name + " " + std::to_string(trace.tracks.at(slice.track).pid);
    };
    for (const auto& [id, flow] : trace.flows) {
        ++counts[describe(flow.from.at(0)) + " -> " + describe(flow.to.at(0))];
    }
    return counts;
}

class Perfetto : public testing::Test {
protected:
    TestTrace t{2, 2};
    const Path anchor = write_awkward_trace(t);
};

TEST_F(Perfetto, HasAnArrowForEachMessageAndEachKernel) {
    const PerfettoTrace trace = perfetto_of(Staged(anchor));
    EXPECT_EQ(arrows_in(trace), (std::map<std::string, int>{{"send 1 -> receive 2", 7},
                                                            {"send 2 -> receive 1", 1},
                                                            {"cudaGraphLaunch 1 -> kernel 0", 2}}));
    for (const PerfettoTrace::Slice& slice : trace.slices) {
        const bool is_linked = slice.name == "kernel" || slice.name == "cudaGraphLaunch";
        EXPECT_EQ(slice.arguments.contains("stack_id") ? slice.arguments.at("stack_id") : "",
                  is_linked ? "77" : "");
    }
}

TEST_F(Perfetto, HasRanksInOrderStreamsUnderTheirDeviceAndCounters) {
    const PerfettoTrace trace = perfetto_of(Staged(anchor));
    std::map<uint64_t, std::string> processes;
    for (const auto& [id, track] : trace.tracks) {
        if (track.is_process) {
            processes[track.pid] = track.name;
        }
    }
    EXPECT_EQ(processes, (std::map<uint64_t, std::string>{{1, "rank 0"}, {2, "rank 1"}}));
    const PerfettoTrace::Track& device =
        trace.tracks.at(trace.tracks.at(trace.on_track("stream").at(0).track).parent);
    EXPECT_EQ(device.name, "GPU 0");
    EXPECT_EQ(trace.tracks.at(device.parent).name, "rank 0");
    ASSERT_EQ(trace.counters.size(), 1);
    EXPECT_THAT(trace.counters.begin()->second, ElementsAre(2.5));
    EXPECT_EQ(trace.tracks.at(trace.counters.begin()->first).name,
              "a\"b'<c>&d\x01\xef\xbf\xbd\n</e>");
}

TEST_F(Perfetto, CarriesTheWaitsAndTheCriticalPath) {
    const PerfettoTrace trace = perfetto_of(Staged(anchor));
    const PerfettoTrace::Slice wait = trace.on_track("waits of Master thread").at(0);
    EXPECT_EQ(std::tuple(wait.name, wait.start, wait.end),
              std::tuple("late sender", one_second, 10 * one_second));
    EXPECT_EQ(wait.arguments, (std::map<std::string, std::string>{{"pattern", "mpi_latesender"},
                                                                  {"causer", "rank 0"}}));
    const Staged real(SOURCE_DIR "/tests/samples/score-p/late_sender");
    int64_t length = 0;
    for (const PerfettoTrace::Slice& slice : perfetto_of(real).on_track("critical path")) {
        length += slice.end - slice.start;
    }
    EXPECT_NEAR(static_cast<double>(length) / 1e9,
                real.result.profile.total("critical_path"_metric), 1e-6);
}

TEST_F(Perfetto, ACutLeavesSlicesClosedAndNoArrowDangling) {
    const PerfettoTrace window = perfetto_of(Staged(anchor, {11 * one_second, 30 * one_second}));
    EXPECT_EQ(arrows_in(window),
              (std::map<std::string, int>{{"send 1 -> receive 2", 6},
                                          {"cudaGraphLaunch 1 -> kernel 0", 1}}));
    for (const PerfettoTrace::Slice& slice : window.slices) {
        EXPECT_TRUE(slice.start >= 11 * one_second && slice.end <= 30 * one_second) << slice.name;
        EXPECT_TRUE(slice.name != "main" || slice.end - slice.start == 19 * one_second);
    }
    const PerfettoTrace rank = perfetto_of(Staged(anchor, {.ranks = {{1, 1}}}));
    EXPECT_THAT(rank.flows, testing::IsEmpty());
    EXPECT_THAT(rank.on_track("stream"), testing::IsEmpty());
}

TEST_F(Perfetto, AWindowBeginsWithTheCountersAsTheyStood) {
    const PerfettoTrace whole = perfetto_of(Staged(anchor));
    const PerfettoTrace window = perfetto_of(Staged(anchor, {30 * one_second, 35 * one_second}));
    ASSERT_EQ(window.counters.size(), 1);
    EXPECT_EQ(window.counters.begin()->second, whole.counters.begin()->second);
}

TEST(PerfettoOfSkewedClocks, HasTheCorrectedTimes) {
    TestTrace t(2, 1, Hosts::OnePerRank, 1000);
    t[0].send(5000, 5001, 1).recv(5001, 5020, 1);
    t[1].recv(0, 10, 0).send(10, 11, 0);
    const PerfettoTrace trace = perfetto_of(Staged(t.close().anchor));
    EXPECT_EQ(trace.flows.size(), 2);
    for (const PerfettoTrace::Slice& slice : trace.slices) {
        EXPECT_LE(slice.end - slice.start, 25'000'000) << slice.name;
    }
}

TEST(PerfettoOfRealArchives, HasAnArrowForEachMatchedMessage) {
    for (const Path& anchor : real_archives(300'000)) {
        SCOPED_TRACE(anchor);
        const Staged staged(anchor);
        int arrows = 0;
        for (const auto& [ends, count] : arrows_in(perfetto_of(staged))) {
            arrows += ends.starts_with("send ") && contains(ends, "-> receive") ? count : 0;
        }
        const Analysed a(staged.result);
        EXPECT_EQ(arrows, a.total("comms_recv") + a.total("syncs_recv") -
                              static_cast<double>(a.problems()["unmatched_receive"]));
    }
}

}  // namespace
}  // namespace waitscope::test
