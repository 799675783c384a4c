// Files and folders as users have them.

#include <zlib.h>

#include "formats/kineto_files.h"

namespace waitscope::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using namespace std::string_literals;

using Folders = Kineto;

const std::string one_call = span_event("cpu_op", "aten::add", "0", "5");

TEST_F(Folders, ATraceBesideItsGzipIsOneRank) {
    const std::string content = read_file(file({one_call}, "", "r0.json"));
    gzFile packed = gzopen((scratch / "r0.json.gz").c_str(), "wb");
    gzputs(packed, content.c_str());
    gzclose(packed);
    EXPECT_EQ(imported({scratch.path()}).result.run.ranks, 1);
    EXPECT_THAT(summary.notes, Contains("r0.json.gz is left out, as the same trace as r0.json"));
}

TEST_F(Folders, OtherProgramsFilesStopNothing) {
    file({one_call});
    write_file(scratch / "Thumbs.db", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1");
    write_file(scratch / "._trace.json", "\0\x05\x16\x07"s);
    write_file(scratch / "settings.json", "{}");
    sqlite_file("results.db", "CREATE TABLE losses (step)");
    write_file(scratch / "losses.json", "[0.5, 0.4]");
    write_file(scratch / "epochs.json", R"([{"loss": 1}])");
    write_file(scratch / "log.json", "{\"loss\": 1}\n{\"loss\": 2}\n");
    const Analysed a = imported({scratch.path()});
    EXPECT_THAT(a.problems(), IsEmpty());
    EXPECT_EQ(a.result.run.ranks, 1);
}

TEST_F(Folders, ARanksEmptyFileIsAProblem) {
    file({one_call});
    write_file(scratch / "rank1.sqlite", "");
    write_file(scratch / "rank2.json", "");
    EXPECT_EQ(imported({scratch.path()}).problems(), (ProblemCounts{{"corrupt_file", 2}}));
}

TEST_F(Folders, AnEventWithUnescapedQuotesIsSkippedAndCounted) {
    for (const char* name : {R"(say "hello" twice)", R"(one " quote)", R"(at "{" or "]")"}) {
        const Analysed a = imported({file({one_call, span_event("cpu_op", name, "10", "5"),
                                           span_event("cpu_op", "aten::mul", "20", "5")})});
        EXPECT_EQ(summary.calls, 2) << name;
        EXPECT_EQ(a.problems(), (ProblemCounts{{"unusable_record", 1}})) << name;
    }
}

TEST_F(Folders, TheContentChoosesTheReader) {
    std::filesystem::rename(file({one_call}), scratch / "trace.db");
    EXPECT_EQ(imported({scratch / "trace.db"}).result.run.ranks, 1);
}

TEST_F(Folders, AKnownFormatThatIsNotReadIsNamedWithWhatToDo) {
    write_file(scratch / "my run.nsys-rep", "NVIDIA Tegra Profiler Report 2@0@8@18.");
    const std::string command =
        "`nsys export --type sqlite '" + (scratch / "my run.nsys-rep").string() + "'`";
    EXPECT_THAT(refusal(scratch / "my run.nsys-rep"), HasSubstr(command));
    EXPECT_THAT(refusal(scratch.path()), HasSubstr(command));
    EXPECT_THAT(refusal(text("#Paraver (01/01/2020 at 10:00):5_ns")),
                HasSubstr("a trace of Paraver"));
    EXPECT_THAT(refusal(text("PK\x03\x04")), HasSubstr("unpack it"));
}

}  // namespace
}  // namespace waitscope::test
