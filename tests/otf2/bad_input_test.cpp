#include <gmock/gmock.h>

#include <random>

#include "analysis/analyze.h"
#include "base/error.h"
#include "check/check.h"
#include "support/test_trace.h"

namespace waitscope::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class BadInput : public testing::Test {
protected:
    BadInput() {
        for (uint64_t time = 0; time < 100; time += 10) {
            trace[0].call("work", time, time + 4).send(time + 4, time + 5, 1);
            trace[1].recv(time, time + 5, 0);
        }
        paths = trace.close();
    }

    static std::string error_of(const Path& path) {
        try {
            analysis::analyze(otf2::ArchiveReader(path), {});
        } catch (const Error& error) {
            return error.what();
        }
        return "no error";
    }

    TestTrace trace{2};
    otf2::ArchivePaths paths;
    const trace::LocationRef second{1};
};

TEST_F(BadInput, MissingEmptyAndForeignFilesAreNamed) {
    const Scratch scratch;
    EXPECT_THAT(error_of(scratch / "none.otf2"), HasSubstr("none.otf2: No such file"));
    EXPECT_THAT(error_of(scratch.path()), HasSubstr("holds no trace"));
    write_file(scratch / "a.otf2", "");
    EXPECT_THAT(error_of(scratch / "a.otf2"), HasSubstr("a.otf2 is empty"));
    write_file(scratch / "b.otf2", "{\"traceEvents\": []}");
    EXPECT_THAT(error_of(scratch / "b.otf2"), HasSubstr("b.otf2 is not an OTF2 anchor"));
    EXPECT_THAT(error_of(scratch.path()), HasSubstr("several traces; name one of: a.otf2, b.otf2"));
    EXPECT_THAT(error_of(paths.global_definitions()), HasSubstr("not an OTF2 anchor"));
    EXPECT_THAT(error_of("/dev/null"), HasSubstr("not a regular file"));
}

TEST_F(BadInput, EveryCutOfTheAnchorOrTheDefinitionsIsCalledTruncated) {
    for (const Path& file : {paths.anchor, paths.global_definitions()}) {
        const std::string whole = read_file(file);
        for (size_t size = 1; size + 3 < whole.size(); ++size) {
            write_file(file, whole.substr(0, size));
            ASSERT_THAT(error_of(paths.anchor), HasSubstr(file.string() + " is truncated")) << size;
        }
        write_file(file, whole);
    }
}

TEST_F(BadInput, EveryCutOfAnEventFileKeepsTheEventsBeforeIt) {
    const std::string whole = read_file(paths.events(second));
    double waited = 0;
    for (size_t size = 0; size + 1 < whole.size(); ++size) {
        write_file(paths.events(second), whole.substr(0, size));
        const Analysed cut(analysis::analyze(otf2::ArchiveReader(paths.anchor), as_scalasca));
        ASSERT_EQ(cut.problems()["truncated_file"], 1) << size;
        ASSERT_GE(cut.total("mpi_latesender"), waited);
        waited = cut.total("mpi_latesender");
    }
    EXPECT_EQ(waited, 40);
}

TEST_F(BadInput, AMissingEventFileLeavesTheRest) {
    fs::remove(paths.events(second));
    const Analysed rest = analyze(paths.anchor);
    EXPECT_THAT(rest.problems(),
                ElementsAre(Pair("missing_location", 1), Pair("unmatched_send", 10)));
    EXPECT_EQ(rest.value("time", 0, "work"), 40);
}

TEST_F(BadInput, MissingLocalDefinitionsAndStrayFilesAreReported) {
    fs::remove(paths.local_definitions(second));
    fs::copy(paths.events(second), paths.events(trace::LocationRef{9}));
    const Analysed all = analyze(paths.anchor);
    EXPECT_THAT(all.problems(), ElementsAre(Pair("missing_definitions", 1), Pair("stray_file", 1)));
    EXPECT_EQ(all.total("mpi_latesender"), 40);
}

TEST_F(BadInput, WithoutAnyEventsThereIsNoResult) {
    write_file(paths.events({}), "");
    write_file(paths.events(second), "");
    EXPECT_THAT(error_of(paths.anchor), HasSubstr("has no events: 2 files truncated"));
    fs::remove_all(paths.folder());
    EXPECT_THAT(error_of(paths.anchor), HasSubstr("cannot read the trace's events"));
}

TEST_F(BadInput, TheAnchorMayHaveAnyNameOrBeALink) {
    const Path folder = paths.anchor.parent_path();
    for (const char* extension : {".otf2", ".def", ""}) {
        fs::rename(folder / (std::string("traces") + extension),
                   folder / (std::string("my run.1") + extension));
    }
    write_file(folder / "._my run.1.otf2", "left by macOS");
    EXPECT_EQ(analyze(folder).total("mpi_latesender"), 40);
    const Scratch elsewhere;
    fs::create_symlink(folder / "my run.1.otf2", elsewhere / "link.otf2");
    EXPECT_EQ(analyze(elsewhere / "link.otf2").total("mpi_latesender"), 40);
}

// Passes by not crashing, under the sanitizers above all.
TEST(Corruption, GivesAResultOrAnError) {
    std::mt19937_64 random(7);
    int results = 0;
    int errors = 0;
    for (const auto& sample : fs::directory_iterator(SOURCE_DIR "/tests/samples/score-p")) {
        const Scratch scratch;
        fs::copy(sample, scratch.path(), fs::copy_options::recursive);
        std::vector<Path> files;
        for (const auto& entry : fs::recursive_directory_iterator(scratch.path())) {
            if (entry.is_regular_file()) {
                files.push_back(entry);
            }
        }
        std::sort(files.begin(), files.end());
        for (int round = 0; round < 300; ++round) {
            const Path& file = files[random() % files.size()];
            const std::string whole = read_file(file);
            std::string damaged = whole;
            for (uint64_t flips = 1 + random() % 4; flips > 0; --flips) {
                damaged[random() % damaged.size()] = static_cast<char>(random() >> (random() % 64));
            }
            write_file(file, damaged);
            try {
                Analysed(analysis::analyze(otf2::ArchiveReader(scratch.path()), {})).json();
                check::check(otf2::ArchiveReader(scratch.path()));
                ++results;
            } catch (const Error&) {
                ++errors;
            }
            write_file(file, whole);
        }
    }
    EXPECT_GT(results, errors);
    EXPECT_GT(errors, 0);
}

}  // namespace
}  // namespace waitscope::test

// libotf2 leaks its archive when it gives up on a damaged anchor or definition file.
extern "C" const char* __lsan_default_suppressions() {
    return "leak:libopen-trace-format2\nleak:libotf2\n";
}
