#include "archive/finish.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

#include "base/error.h"
#include "record/layout.h"
#include "support/test_trace.h"

namespace waitscope::test {
namespace {

namespace fs = std::filesystem;
namespace layout = record::layout;
using testing::ElementsAre;
using testing::HasSubstr;

// Recordings as the recorder leaves them, with clocks and moments of death of our choice.
class Finish : public testing::Test {
protected:
    Finish() { fs::create_directory(folder.path()); }

    // The clock reads `zero` at the Unix time 1000 s, and `rate` ticks more each second.
    void journal(const std::string& name, const std::string& rank, uint64_t zero = 0,
                 uint64_t rate = 1000, const std::string& host = "n1") const {
        write_file(
            folder.path() / (name + ".journal"),
            fmt::format("waitscope-journal 1\nprocess {} boot 1 counter\ncommand app\n"
                        "clock {} 0 1000000000000\nclock {} 1000000000 1001000000000\n"
                        "parallel\nthread 0\nregion 3 15 4 MPI_Barrier MPI\nrank {}\ncomm 2 0 0",
                        host, zero, zero + rate, rank));
    }

    // A barrier for each pair of times. Returns the size of the event file.
    uint64_t barriers(const std::string& name, const std::vector<uint64_t>& times) const {
        std::vector<uint8_t> live(layout::live_file_size);
        codec::ChunkEncoder<> encoder({live.data() + layout::live_header_size, layout::chunk_size});
        const File events(folder.path() / (name + ".0.evt"), O_WRONLY | O_CREAT);
        const auto append = [&](uint64_t time, const auto& event) {
            if (!encoder.append(time, event)) {
                events.write(encoder.seal());
                encoder.start_next_chunk();
                encoder.append(time, event);
            }
        };
        for (size_t index = 0; index < times.size(); index += 2) {
            append(times[index], trace::Enter{});
            append(times[index + 1], trace::MpiCollectiveEnd{CollectiveOp::Barrier, {}, 0, 0, 0});
            append(times[index + 1], trace::Leave{});
        }
        layout::LiveHeader header{1, 1, events.size() + encoder.used(), 0, 0};
        header.nodes[header.node_count++] = {layout::no_node, 3, 0, 0, 0};
        std::memcpy(live.data(), &header, sizeof(header));
        encoder.append(times.back() + 1, trace::Enter{});  // Written, but not yet committed.
        File(folder.path() / (name + ".0.live"), O_WRONLY | O_CREAT).write(live);
        return events.size();
    }

    Analysed finish_and_analyze() const {
        EXPECT_TRUE(archive::finish_if_needed(scratch.path()));
        EXPECT_FALSE(folder.exists());
        return analyze(scratch.path(), as_scalasca);
    }

    const Scratch scratch;
    const archive::RecordingFolder folder{scratch.path()};
};

TEST_F(Finish, KeepsEachEventOnceAfterAKillInTheMiddleOfAFlush) {
    std::vector<uint64_t> times(40000);
    std::iota(times.begin(), times.end(), 1);
    journal("a", "job 0 1");
    ASSERT_GE(barriers("a", times), 2 * layout::chunk_size);
    File(folder.path() / "a.0.evt", O_WRONLY | O_APPEND)
        .write(std::string(layout::chunk_size, 'x'));
    const Analysed a = finish_and_analyze();
    EXPECT_EQ(a.total("visits"), 20000);
    EXPECT_EQ(a.result.run.events, 60000);
    EXPECT_TRUE(a.problems().empty());
}

TEST_F(Finish, CanBeRepeatedAfterAFailure) {
    journal("a", "job 0 1");
    barriers("a", {10, 20});
    fs::create_directories(scratch / "traces.def/in the way");
    EXPECT_ANY_THROW(archive::finish(folder));
    fs::remove_all(scratch / "traces.def");
    EXPECT_EQ(finish_and_analyze().result.run.events, 3);
}

TEST_F(Finish, AFullDiskGivesTheSameErrorOnAnyNumberOfThreadsAndLosesNothing) {
    constexpr int ranks = 20;
    for (int rank = 0; rank < ranks; ++rank) {
        journal(std::to_string(rank), fmt::format("job {} {}", rank, ranks));
        barriers(std::to_string(rank), {10, 20});
    }
    fs::create_directory(scratch / "traces");
    const Path unwritable[] = {scratch / "traces/13.def", scratch / "traces/14.def"};
    for (const Path& file : unwritable) {
        fs::create_symlink("/dev/full", file);
    }
    for (const uint32_t threads : {4, 1}) {
        EXPECT_THAT([&] { archive::finish(folder, threads); },
                    testing::ThrowsMessage<Error>(HasSubstr("13.def: No space left on device")));
    }
    for (const Path& file : unwritable) {
        fs::remove(file);
    }
    EXPECT_EQ(finish_and_analyze().result.run.events, 3 * ranks);
}

TEST_F(Finish, PutsHostsWithOtherClocksOnOneTimeline) {
    journal("a", "job 0 2", 5000, 1000, "n1");
    barriers("a", {5000 + 1000, 5000 + 9000});
    journal("b", "job 1 2", 700, 3000, "n2");
    barriers("b", {700 + 3 * 8000, 700 + 3 * 9000});
    const Analysed a = finish_and_analyze();
    EXPECT_THAT(a.by_location("mpi_barrier_wait"), ElementsAre(7, 0));
    EXPECT_EQ(a.result.profile.locations.back().host, "n2");
}

// Rank 1's wall clock says that it enters at 8 s. By the messages it is 2 s earlier.
TEST_F(Finish, PrefersMeasuredClockOffsets) {
    for (const char* syncs : {"\nsync 6700 5000", "\nsync 6700 5000\nsync 36700 15000"}) {
        fs::remove_all(scratch.path());
        fs::create_directories(folder.path());
        journal("a", "job 0 2", 5000, 1000, "n1");
        barriers("a", {5000 + 1000, 5000 + 9000});
        journal("b", std::string("job 1 2") + syncs, 700, 3000, "n2");
        barriers("b", {700 + 3 * 8000, 700 + 3 * 11000});
        EXPECT_THAT(finish_and_analyze().by_location("mpi_barrier_wait"), ElementsAre(5, 0));
    }
}

TEST_F(Finish, TellsLookalikeWorldsApartAndNamesMissingRanks) {
    for (const char* name : {"a", "b", "c"}) {
        journal(name, name[0] == 'b' ? "job 1 2" : "job 0 2");
        barriers(name, {name[0] == 'b' ? 3000U : 1000U, 4000});
    }
    const Analysed a = finish_and_analyze();
    EXPECT_THAT(a.by_location("mpi_barrier_wait"), ElementsAre(2, 0, 0, 0));
    EXPECT_THAT(a.result.problems.front().message(), HasSubstr("rank 3: not recorded"));
}

TEST_F(Finish, LeavesALiveRecordingAlone) {
    journal("a", "job 0 1");
    barriers("a", {10, 20});
    const File running = folder.mark_as_running();
    EXPECT_THROW(archive::finish_if_needed(scratch.path()), Error);
    EXPECT_TRUE(fs::exists(folder.path() / "a.0.evt"));
}

TEST_F(Finish, RefusesANewerFormatAndKeepsIt) {
    write_file(folder.path() / "a.journal", "waitscope-journal 99\n");
    EXPECT_THAT([&] { archive::finish(folder); },
                testing::ThrowsMessage<Error>(HasSubstr("needs a newer waitscope")));
    EXPECT_TRUE(folder.exists());
}

// These samples are never remade: they stand for what users have stored.
TEST(StoredFormats, AnArchiveOfFormat1Opens) {
    const Analysed a = analyze(SOURCE_DIR "/tests/samples/waitscope/archive-1");
    EXPECT_EQ(a.total("comms_recv"), 1);
    EXPECT_NEAR(a.value("mpi_latesender", 1, "MPI_Recv"), 0.5, 0.01);
    EXPECT_TRUE(a.problems().empty());
}

TEST(StoredFormats, AnUnfinishedRecordingOfFormat1Opens) {
    const Scratch scratch;
    fs::copy(SOURCE_DIR "/tests/samples/waitscope/recording-1", scratch.path(),
             fs::copy_options::recursive);
    ASSERT_TRUE(archive::finish_if_needed(scratch / "traces.otf2"));
    EXPECT_NEAR(analyze(scratch.path()).value("mpi_latesender", 1, "MPI_Recv"), 0.5, 0.01);
}

// Rank 1 is late for a persistent collective, and rank 0 for one with its neighbours in a graph.
// Then rank 0 runs a shell, and ends with status 3.
TEST(StoredFormats, AnUnfinishedRecordingOfFormat2Opens) {
    const Scratch scratch;
    fs::copy(SOURCE_DIR "/tests/samples/waitscope/recording-2", scratch.path(),
             fs::copy_options::recursive);
    ASSERT_TRUE(archive::finish_if_needed(scratch / "traces.otf2"));
    const Analysed a = analyze(scratch.path());
    EXPECT_NEAR(a.value("mpi_icollective_wait", 0, "MPI_Wait"), 0.5, 0.01);
    EXPECT_NEAR(a.value("mpi_neighbor_wait", 1, "MPI_Neighbor_alltoall"), 0.3, 0.01);
    EXPECT_THAT(a.problems(), ElementsAre(testing::Pair("command_failed", 1),
                                          testing::Pair("unrecorded_child", 1)));
}

}  // namespace
}  // namespace waitscope::test
