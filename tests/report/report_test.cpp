#include <gmock/gmock.h>
#include <pty.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "formats/cube/cube.h"
#include "report/phrases.h"
#include "report/progress_bar.h"
#include "report/terminal.h"
#include "support/test_trace.h"

namespace waitscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Ranks 1 to 3 wait 60 s each for rank 0, inside `region`.
Analysed imbalance_in(const std::string& region) {
    TestTrace t(4);
    for (uint32_t rank = 0; rank < 4; ++rank) {
        const uint64_t arrival = rank == 0 ? 99 : 39;
        t[rank].enter(0, region).call("work", 0, arrival).barrier(arrival, 100).leave(100, region);
    }
    return t.analyze();
}

TEST(Terminal, SaysWhoWaitsForWhomWhereAndHowLong) {
    const std::string text = report::diagnosis(imbalance_in("solve").result, false);
    EXPECT_THAT(text, HasSubstr("4 ranks, 100 s. Parallel efficiency 54%: load balance 55%,"));
    EXPECT_THAT(text, HasSubstr("1. Ranks 1-3 wait 180 s (45% of all time) for rank 0"));
    EXPECT_THAT(text, HasSubstr("MPI_Barrier <- solve"));
    EXPECT_THAT(text, Not(HasSubstr("\033")));
    EXPECT_THAT(report::diagnosis(imbalance_in("solve").result, true), HasSubstr("\033[1m"));
}

TEST(Terminal, KeepsAnyNameAsTextWithin80Columns) {
    const std::string name = "\033[2J\r\n\xff" + std::string(300, 'x') + "<int>(char)";
    const std::string text = report::diagnosis(imbalance_in(name).result, false);
    EXPECT_THAT(text, HasSubstr("\\x1b[2J"));
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        EXPECT_LE(line.size(), 80) << line;
        EXPECT_EQ(line.find_first_of("\033\r\xff"), std::string::npos);
    }
}

// U+202E turns the rest of a line backward, and U+FFFE is no character of XML.
TEST(Names, NeitherTurnTheTerminalsTextNorBreakCubesXml) {
    const std::string name =
        "a\xe2\x80\xae"
        "b\xef\xbf\xbe";  // NOLINT(misc-misleading-bidirectional)
    const Analysed a = imbalance_in(name);
    EXPECT_THAT(report::diagnosis(a.result, false), HasSubstr(R"(a\xe2\x80\xaeb\xef\xbf\xbe)"));
    const Scratch scratch;
    OutputFile file(scratch / "result.cubex");
    formats::write_cube(a.result, file);
    file.commit();
    EXPECT_THAT(read_file(scratch / "result.cubex"), Not(HasSubstr("b\xef\xbf\xbe")));
    EXPECT_THAT(formats::read_cube(scratch / "result.cubex").profile.regions,
                testing::Contains(testing::Field(&trace::Region::name, name)));
}

TEST(Phrases, UseTwoDigitsAndAFittingUnit) {
    EXPECT_EQ(report::duration_phrase(3.04), "3.0 s");
    EXPECT_EQ(report::duration_phrase(0.9999), "1.0 s");
    EXPECT_EQ(report::duration_phrase(0.0123), "12 ms");
    EXPECT_EQ(report::duration_phrase(0.00085), "850 us");
    EXPECT_EQ(report::duration_phrase(90000), "25 h");
    EXPECT_EQ(report::percent_phrase(0.0142), "1.4%");
    EXPECT_EQ(report::percent_phrase(0.0001), "<0.1%");
    EXPECT_EQ(report::short_name("Solver<double, std::allocator<double>>::step(int, Grid const&)"),
              "Solver<>::step");
    EXPECT_EQ(report::short_name("Send(Domain&, double& (Domain::**)(int))"), "Send");
    EXPECT_EQ(
        report::short_name(
            "void launch<sim::advect(int, Grid<double> &)::[lambda(int) (instance 2)]>(Range, T1)"),
        "void launch<advect>");
    EXPECT_EQ(report::short_name(
                  "for_all<Policy<int>, Mesh::refine(double) const::{lambda(int)#1}>(int)"),
              "for_all<refine>");
    EXPECT_EQ(report::short_name("step (outlined)"), "step (outlined)");
}

TEST(Json, HasThePromisedShape) {
    const auto json = nlohmann::json::parse(imbalance_in("a\"b\\\n\xff").json());
    EXPECT_EQ(json["format"], 1);
    EXPECT_EQ(json["patterns"], "all");
    EXPECT_EQ(
        json["locations"][1],
        nlohmann::json::parse(
            R"({"rank": 1, "thread": 0, "kind": "thread", "name": "Master thread", "host": "n1"})"));
    EXPECT_EQ(json["callpaths"][0],
              nlohmann::json::parse(
                  R"({"parent": null, "region": "a\"b\\\n\ufffd", "file": "", "line": 0})"));
    EXPECT_EQ(json["metrics"]["mpi_barrier_wait"],
              nlohmann::json::parse(
                  R"({"unit": "s", "parent": "mpi_sync_collective", "known": true, "total": 180,
            "values": [[2, 1, 60], [2, 2, 60], [2, 3, 60]]})"));
    EXPECT_EQ(json["metrics"]["time"]["parent"], nullptr);
    EXPECT_EQ(json["metrics"]["time"]["total"], 400);
    const auto& finding = json["findings"][0];
    EXPECT_EQ(finding["metric"], "mpi_barrier_wait");
    EXPECT_EQ(finding["seconds"], 180);
    EXPECT_EQ(
        finding["wait"],
        nlohmann::json::parse(R"({"callpath": 2, "ranks": [1, 2, 3], "locations": [1, 2, 3]})"));
    EXPECT_EQ(finding["cause"]["ranks"], nlohmann::json::array({0}));
    EXPECT_EQ(finding["cause"]["callpath"], 1);
    EXPECT_EQ(json["efficiency"]["parallel"], 0.54);
    EXPECT_EQ(json["problems"], nlohmann::json::array());
}

std::string drawn_on(int output, int input, report::ProgressBar::Duration delay) {
    report::ProgressBar(output, "busy", delay).show(0.5);
    EXPECT_EQ(::write(output, "$", 1), 1);
    std::string text;
    for (char letter = 0; ::read(input, &letter, 1) == 1 && letter != '$';) {
        text += letter;
    }
    return text;
}

TEST(Metrics, OneThatIsAddedAtRunTimeIsInEveryOutput) {
    TestTrace t(2);
    t[0].call("work", 0, 10).send(10, 11, 1);
    t[1].recv(0, 12, 0);
    analysis::Result result = t.analyze().result;
    analysis::Finding& finding = result.findings.at(0);
    finding.is_advised = false;
    finding.metric =
        result.profile.add_metric({.name = "my_wait",
                                   .unit = "s",
                                   .parent = "mpi_latesender"_metric,
                                   .relation = profile::Relation::Part,
                                   .own_cells = {{finding.wait_path, trace::LocationId{1}, 4}},
                                   .title = "my own wait",
                                   .advice = {.other = "asking me"}});
    const Analysed a(result);
    EXPECT_EQ(a.value("my_wait", 1, "MPI_Recv"), 4);
    EXPECT_THAT(report::diagnosis(result, false),
                testing::AllOf(testing::HasSubstr("my own wait"), testing::HasSubstr("asking me")));
    EXPECT_THAT(a.json(), testing::HasSubstr("\"my_wait\""));

    const Scratch scratch;
    OutputFile cube(scratch / "result.cubex");
    formats::write_cube(result, cube);
    cube.commit();
    EXPECT_EQ(Analysed(formats::read_cube(scratch / "result.cubex")).total("my_wait"), 4);
}

TEST(ProgressBar, ShowsOnlyOnATerminalAndOnlyForLongWork) {
    using namespace std::chrono_literals;
    int screen = 0;
    int terminal = 0;
    ASSERT_EQ(::openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
    const std::string text = drawn_on(terminal, screen, 0ms);
    EXPECT_THAT(text, HasSubstr("busy [" + std::string(20, '#') + std::string(20, ' ') + "]  50%"));
    EXPECT_THAT(text, testing::EndsWith("   \r"));
    EXPECT_EQ(drawn_on(terminal, screen, 1h), "");
    int pipe[2];
    ASSERT_EQ(::pipe(pipe), 0);
    EXPECT_EQ(drawn_on(pipe[1], pipe[0], 0ms), "");
}

}  // namespace
}  // namespace waitscope::test
