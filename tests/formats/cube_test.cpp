#include "formats/cube/cube.h"

#include <fmt/core.h>
#include <zlib.h>

#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/text.h"
#include "formats/cube/derived.h"
#include "formats/cube/tar.h"
#include "formats/exported.h"
#include "report/terminal.h"

namespace waitscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Every value, by names, since ids change.
std::map<std::string, double> values_by_name(const Analysed& a, const std::string& only = "") {
    std::map<std::string, double> values;
    const profile::Profile& profile = a.result.profile;
    for (const profile::MetricId metric : profile.metrics.ids()) {
        for (const profile::Cell& cell : profile.cells(metric)) {
            const profile::Location& location = profile.locations[cell.location];
            if (only.empty() || profile.metrics[metric].name == only) {
                values[printable(fmt::format("{} {} {}.{}", profile.metrics[metric].name,
                                             a.path_name(cell.path), location.rank,
                                             location.thread))] += cell.value;
            }
        }
    }
    return values;
}

template <class T>
std::string big_endian(std::initializer_list<T> values) {
    std::string bytes;
    for (const T value : values) {
        const auto plain = std::bit_cast<std::array<char, sizeof(T)>>(value);
        bytes.append(plain.rbegin(), plain.rend());
    }
    return bytes;
}

class Cube : public testing::Test {
protected:
    Analysed read_back(const Analysed& a) const {
        OutputFile out(file);
        formats::write_cube(a.result, out);
        out.commit();
        return Analysed(formats::read_cube(file));
    }

    void expect_round_trip(const Analysed& a) const {
        const Analysed back = read_back(a);
        std::map<std::string, double> values = values_by_name(back);
        for (const auto& [name, value] : values_by_name(a)) {
            EXPECT_NEAR(values[name], value, 1e-12 * std::max(1.0, std::abs(value))) << name;
            values.erase(name);
        }
        EXPECT_THAT(values, testing::IsEmpty());
        EXPECT_EQ(back.result.efficiency.figures(), a.result.efficiency.figures());
        EXPECT_EQ(back.result.run.seconds, a.result.run.seconds);
    }

    std::string anchor_text() const {
        const formats::cube::TarReader tar(file);
        return tar.read(*tar.find("anchor.xml"), 0, tar.find("anchor.xml")->size);
    }

    // As Cube writes it: with wrong checksums, and a block too many after a full one.
    Analysed foreign(const std::string& metrics,
                     const std::map<std::string, std::string>& members) const {
        std::string anchor = "<?xml version=\"1.0\"?><cube version=\"4.4\"><metrics>" + metrics +
                             "</metrics><program>";
        for (const char* name : {"main", "a", "b", "MPI_Recv", "d", "e"}) {
            anchor += fmt::format("<region id=\"{}\" mod=\"\"><name>{}</name></region>",
                                  name[0] + 0, name);
        }
        anchor +=
            R"(<cnode id="0" calleeId="109"><cnode id="1" calleeId="97"><cnode id="2" calleeId="98">
            <cnode id="3" calleeId="77"></cnode></cnode></cnode><cnode id="4" calleeId="100">
            <cnode id="5" calleeId="101"></cnode></cnode></cnode></program><system><machine Id="0"><node Id="0">
            <name>n1</name><process Id="0"><rank>0</rank><thread Id="0"><rank>0</rank></thread></process></node>
            </machine></system></cube>)";
        anchor.resize((anchor.size() / 512 + 1) * 512, '\n');
        std::string tar;
        const auto add = [&](const std::string& name, const std::string& content) {
            std::string header = name;
            header.resize(512, '\0');
            header.replace(124, 11, fmt::format("{:011o}", content.size()))
                .replace(257, 5, "ustar");
            tar += header + content + std::string(512 - content.size() % 512, '\0');
        };
        add("anchor.xml", anchor);
        for (const auto& [name, content] : members) {
            add(name, content);
        }
        write_file(file, tar);
        return Analysed(formats::read_cube(file));
    }

    static std::string metric(int id, const std::string& name, const std::string& type,
                              const std::string& inside = "") {
        return fmt::format(
            "<metric id=\"{}\" "
            "type=\"{}\"><uniq_name>{}</uniq_name><dtype>DOUBLE</dtype><uom>sec</uom>{}</metric>",
            id, type, name, inside);
    }

    static std::string index(std::initializer_list<uint32_t> rows) {
        const std::string start = "CUBEX.INDEX" + big_endian<uint32_t>({1}) + std::string(2, '\0');
        return rows.size() == 0 ? start + '\3'
                                : start + '\1' + big_endian({static_cast<uint32_t>(rows.size())}) +
                                      big_endian(rows);
    }

    std::string refusal() const {
        try {
            formats::read_cube(file);
        } catch (const Error& error) {
            return error.what();
        }
        return "accepted";
    }

    const Scratch scratch;
    const Path file = scratch / "result.cubex";
};

TEST_F(Cube, WhatWeWriteReadsBackEqual) {
    TestTrace t(2, 2);
    expect_round_trip(analyze(write_awkward_trace(t)));
    EXPECT_EQ(Analysed(formats::read_cube(file)).result.profile.devices.at(0).title(), "GPU 0");
    EXPECT_THAT(anchor_text(),
                HasSubstr("<name>a&quot;b&apos;&lt;c&gt;&amp;d\\x01\\xff\\x0a&lt;/e&gt;</name>"));
    EXPECT_THAT(anchor_text(),
                HasSubstr("</locationgroup>\n<systemtreenode Id=\"2\">\n<name>GPU 0</name>"));
    EXPECT_EQ(std::system(fmt::format("tar tf {} | grep -q anchor.xml", file.string()).c_str()), 0);
    for (const Path& anchor : real_archives(30'000)) {
        SCOPED_TRACE(anchor);
        expect_round_trip(analyze(anchor));
    }
}

TEST_F(Cube, IdleThreadsAreUnderTimeThereAndNotHere) {
    const Analysed a = analyze(SOURCE_DIR "/tests/samples/score-p/hybrid");
    ASSERT_GT(a.total("omp_idle_threads"), 0);
    EXPECT_NEAR(read_back(a).total("time"), a.total("time"), 1e-12);
    const formats::cube::TarReader tar(file);
    const std::string bytes = tar.read(*tar.find("0.data"), 10, tar.find("0.data")->size - 10);
    std::vector<double> values(bytes.size() / 8);
    std::memcpy(values.data(), bytes.data(), bytes.size());
    EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0),
                a.total("time") + a.total("omp_idle_threads"), 1e-9);
}

TEST_F(Cube, AFileOfTheFirstFormatStillReads) {
    const Analysed a(formats::read_cube(SOURCE_DIR "/tests/samples/waitscope/cube-1.cubex"));
    EXPECT_DOUBLE_EQ(
        a.total("mpi_latesender"),
        analyze(SOURCE_DIR "/tests/samples/score-p/late_sender").total("mpi_latesender"));
}

TEST_F(Cube, ReadsInclusiveBigEndianAndCompressedValuesAndScalascasWaits) {
    const std::string plain = big_endian({7.0});
    std::string packed(100, '\0');
    uLongf size = packed.size();
    compress(reinterpret_cast<Bytef*>(packed.data()), &size,
             reinterpret_cast<const Bytef*>(plain.data()), plain.size());
    const Analysed a = foreign(
        metric(5, "time", "INCLUSIVE") + metric(1, "mpi_latesender", "EXCLUSIVE") +
            metric(2, "delay_latesender", "EXCLUSIVE") +
            metric(3, "ratio", "POSTDERIVED", "<cubeplaggr cubeplaggrtype=plus>1 < 2</cubeplaggr>"),
        {{"5.index", index({})},
         {"5.data", "CUBEX.DATA" + big_endian({63.0, 14.0, 48.0, 12.0, 8.0, 32.0})},
         {"1.index", index({3})},
         {"1.data", "ZCUBEX.DATA" + big_endian<uint64_t>({1, 0, 0, size}) + packed.substr(0, size)},
         {"2.index", index({5})},
         {"2.data", "CUBEX.DATA" + plain}});
    std::vector<double> times;
    for (const profile::Cell& cell : a.result.profile.cells("time"_metric)) {
        times.push_back(cell.value);
    }
    EXPECT_THAT(times, ElementsAre(1, 2, 4, 8, 16, 32));
    EXPECT_EQ(a.total("mpi_point2point"), 8);
    EXPECT_EQ(a.value("mpi_latesender", 0, "b/MPI_Recv"), 7);
    EXPECT_DOUBLE_EQ(a.result.efficiency.overall.parallel, 55.0 / 63);
    EXPECT_EQ(a.path_name(a.result.findings.at(0).cause->path), "/main/d/e");
    EXPECT_THAT(report::diagnosis(a.result, false), HasSubstr("Rank 0 waits 7.0 s"));
    EXPECT_THAT(a.result.problems.at(0).message(), HasSubstr("ratio"));
}

TEST_F(Cube, WhatScalascaLeavesToTheRemapperIsWorkedOut) {
    const char* const derived[] = {"mpi_wait_direct_latesender", "mpi_wait_terminal_ls",
                                   "intra_partition_imbalance", "omp_idle_threads"};
    const Analysed traced = analyze(SOURCE_DIR "/tests/samples/score-p/hybrid");
    profile::Profile profile = traced.result.profile;
    for (const char* name : derived) {
        profile::Metric& metric = profile.metrics[*profile.find_metric(name)];
        metric.own_cells.clear();
        metric.is_held = false;
    }
    formats::cube::derive_metrics(profile);
    for (const char* name : derived) {
        EXPECT_GT(traced.total(name), 0.001) << name;
        EXPECT_NEAR(profile.total(*profile.find_metric(name)), traced.total(name), 1e-3) << name;
    }
}

TEST_F(Cube, IdleThreadsAreAFindingButNotThoseDuringMpiInit) {
    const Analysed a = read_back(analyze(SOURCE_DIR "/tests/samples/score-p/hybrid"));
    const auto found =
        std::ranges::find(a.result.findings, "omp_idle_threads"_metric, &analysis::Finding::metric);
    ASSERT_NE(found, a.result.findings.end());
    EXPECT_LT(found->seconds, a.total("omp_idle_threads") / 2);
    EXPECT_THAT(a.path_name(found->cause->path), testing::Not(HasSubstr("MPI_Init")));
    EXPECT_THAT(report::diagnosis(a.result, false), HasSubstr("the largest part of that code is"));
}

TEST_F(Cube, ImpossibleTimesAreCounted) {
    const Analysed a = foreign(
        metric(0, "time", "EXCLUSIVE"),
        {{"0.index", index({})},
         {"0.data", "CUBEX.DATA" + big_endian({9.0, std::nan(""), -2.0, 1e30, HUGE_VAL, 1.0})}});
    EXPECT_EQ(a.problems(), (std::map<std::string, uint64_t>{{"impossible_time", 4}}));
    EXPECT_EQ(a.total("time"), 8);
}

TEST_F(Cube, ABrokenFileGetsItsCause) {
    EXPECT_THROW(foreign(metric(0, "time", "EXCLUSIVE"),
                         {{"0.index", index({6})}, {"0.data", "CUBEX.DATA12345678"}}),
                 Error);
    EXPECT_THAT(refusal(), HasSubstr("a row that is not in the call tree"));
    EXPECT_THROW(foreign(metric(0, "time", "EXCLUSIVE"),
                         {{"0.index", index({})}, {"0.data", "CUBEX.DATA12345678"}}),
                 Error);
    EXPECT_THAT(refusal(), HasSubstr("shorter than its index"));
    EXPECT_THROW(foreign(metric(0, "time", "EXCLUSIVE"), {{"0.index", index({})}}), Error);
    EXPECT_THAT(refusal(), HasSubstr("only one of the two files of its metric time"));
    std::filesystem::resize_file(file, 700);
    EXPECT_THAT(refusal(), HasSubstr("is truncated"));
    write_file(file, "<cube/>");
    EXPECT_THAT(refusal(), HasSubstr("not a tar archive"));
}

// A profile has no regions for copies.
TEST_F(Cube, ACollectionReadsAndAgreesWithItsTracesInVisits) {
    const char* collection = std::getenv("TEST_ARCHIVES");
    if (collection == nullptr) {
        GTEST_SKIP() << "TEST_ARCHIVES does not name a folder of traces";
    }
    size_t profiles = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(collection)) {
        if (formats::is_cube(entry.path())) {
            SCOPED_TRACE(entry.path());
            ++profiles;
            const Analysed a(formats::read_cube(entry.path()));
            expect_round_trip(a);
            if (const Path anchor = entry.path().parent_path() / "traces.otf2";
                std::filesystem::exists(anchor)) {
                std::map<std::string, double> in_trace = values_by_name(analyze(anchor), "visits");
                std::erase_if(in_trace,
                              [](const auto& row) { return contains(row.first, "/COPY "); });
                EXPECT_EQ(values_by_name(a, "visits"), in_trace);
            }
        }
    }
    EXPECT_GT(profiles, 0) << "there is no Cube file under " << collection;
}

}  // namespace
}  // namespace waitscope::test
