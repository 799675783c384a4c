#include <fmt/core.h>

#include "formats/imported.h"

namespace waitscope::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* string_table = R"(
    CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
    INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'cudaStreamSynchronize_v3020'), (3, 'slow()'),
        (4, 'MPI_Send'), (5, 'MPI_Recv'), (6, 'MPI_Irecv'), (7, 'MPI_Waitall'), (8, 'MPI_Allreduce'),
        (9, 'ncclDevKernel_AllReduce_Sum_f32_RING_LL'), (10, 'pthread_join'), (11, 'cudaGraphLaunch_v10000'),
        (12, 'MPI_Sendrecv');
)";

// {0} is the process's global id, and {1} its main thread's.
constexpr const char* kernel_table = R"(
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, globalPid DEFAULT {0}, deviceId DEFAULT 0,
        contextId DEFAULT 1, streamId DEFAULT 7, correlationId, demangledName);
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid DEFAULT {1}, nameId, correlationId);
)";

constexpr const char* mpi_tables = R"(
    CREATE TABLE MPI_RANKS AS SELECT {1} AS globalTid, {2} AS rank;
    CREATE TABLE MPI_COMMUNICATORS AS SELECT {2} AS rank, 0 AS timestamp, 77 AS commHandle, 0 AS parentHandle,
        {2} AS localRank, 2 AS size;
    CREATE TABLE MPI_P2P_EVENTS (start, end, textId, remoteRank, tag, requestHandle, size DEFAULT 8,
        commHandle DEFAULT 77, globalTid DEFAULT {1});
    CREATE TABLE MPI_START_WAIT_EVENTS (start, end, textId, requestHandle, globalTid DEFAULT {1});
    CREATE TABLE MPI_COLLECTIVES_EVENTS (start, end, textId, size DEFAULT 8, recvSize DEFAULT 8,
        commHandle DEFAULT 77, globalTid DEFAULT {1});
)";

std::string message(const std::string& rows) {
    return "INSERT INTO MPI_P2P_EVENTS (start, end, textId, remoteRank, tag, requestHandle) "
           "VALUES " +
           rows + ";";
}

std::string waits(const std::string& rows) {
    return "INSERT INTO MPI_START_WAIT_EVENTS (start, end, requestHandle, textId) SELECT *, 7 FROM "
           "(VALUES " +
           rows + ");";
}

std::string kernel(const std::string& rows) {
    return "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, correlationId, demangledName) "
           "VALUES " +
           rows + ";";
}

std::string call(const std::string& rows) {
    return "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, nameId, correlationId) VALUES " +
           rows + ";";
}

class Nsight : public Importing {
protected:
    // Each file's times count from its session's start.
    Path exported(int rank, const std::string& script, int64_t session_start = 0) const {
        const int64_t process = int64_t{100 + rank} << 24;
        return sqlite_file(
            fmt::format("report{}.sqlite", rank),
            fmt::format("BEGIN; {} CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT {} AS "
                        "utcEpochNs; {} COMMIT",
                        string_table, 1'700'000'000'000'000'000 + session_start,
                        fmt::format(fmt::runtime(script), process, process + 100 + rank, rank)));
    }
};

TEST_F(Nsight, LinksKernelsGraphsCopiesAndFillsToTheirCallsAndRanges) {
    const Analysed a = imported({exported(
        0, kernel_table + call("(1000, 1000, 1, 11), (4000, 4000, 11, 12), (4001, 6000, 2, 13)") +
               kernel("(1000, 2000, 11, 3)") + R"(
        CREATE TABLE work AS SELECT {0} AS globalPid, 0 AS deviceId, 1 AS contextId, 7 AS streamId;
        CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS
            SELECT *, 4000 AS start, 5001 AS end, 12 AS correlationId, 2 AS graphId FROM work;
        CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS
            SELECT *, 7000 AS start, 7500 AS end, 0 AS correlationId, 4096 AS bytes, 2 AS copyKind FROM work;
        CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET AS
            SELECT *, 7500 AS start, 7600 AS end, 0 AS correlationId, 4 AS bytes FROM work;
        CREATE TABLE NVTX_EVENTS AS
            SELECT 1000 AS start, 4000 AS end, {1} AS globalTid, 'prepare' AS text, 59 AS eventType;)")});
    EXPECT_EQ(nanoseconds(a.value("device_kernels", 1, "slow()")), 1000);
    EXPECT_EQ(nanoseconds(a.value("device_kernels", 1, "CUDA graph 2")), 1001);
    EXPECT_EQ(nanoseconds(a.value("delay_device", 0, "prepare")), 2000);
    EXPECT_EQ(nanoseconds(a.value("cuda_kernel_wait", 0, "cudaStreamSynchronize")), 1000);
    EXPECT_EQ(nanoseconds(a.total("device_copies")), 600);
    EXPECT_EQ(a.total("bytes_device"), 4100);
}

TEST_F(Nsight, FindsALateSenderAcrossSessionsThatBeganApart) {
    exported(0, mpi_tables + message("(0, 10, 4, 1, 3, NULL), (4000, 4100, 4, 1, 5, NULL)"), 1000);
    exported(1, mpi_tables + message("(1010, 1020, 5, 0, 3, NULL), (2000, 5200, 5, 0, 5, NULL)"));
    const Analysed a = imported({scratch.path()});
    EXPECT_EQ(nanoseconds(a.value("mpi_latesender", 1)), 3000);
    EXPECT_THAT(a.problems(), IsEmpty());
    EXPECT_THAT(summary.notes, Contains(HasSubstr("no GPU activity")));
}

TEST_F(Nsight, TheRowsOfAWaitallAreOneCallAndAWildcardGetsItsMessage) {
    const std::string collective =
        "INSERT INTO MPI_COLLECTIVES_EVENTS (start, end, textId) VALUES ";
    const Analysed a = imported(
        {exported(0, mpi_tables + message("(0, 10, 4, 1, 1, NULL), (900, 910, 4, 1, 2, NULL)") +
                         collective + "(1500, 1600, 8);"),
         exported(1, mpi_tables + message("(0, 10, 6, 0, 1, 501), (20, 30, 6, NULL, NULL, 502)") +
                         collective +
                         "(1000, 1600, 8); INSERT INTO MPI_START_WAIT_EVENTS (start, end, textId, "
                         "requestHandle) "
                         "VALUES (100, 950, 7, 501), (100, 950, 7, 502);")});
    EXPECT_EQ(a.value("visits", 1, "MPI_Waitall"), 1);
    EXPECT_EQ(nanoseconds(a.value("mpi_latesender", 1, "MPI_Waitall")), 800);
    EXPECT_EQ(nanoseconds(a.value("mpi_wait_nxn", 1)), 500);
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST_F(Nsight, WildcardsOfEachKindLeaveTheMessagesThatOthersName) {
    const Analysed a = imported(
        {exported(0,
                  mpi_tables + message("(100, 101, 4, 1, 7, NULL), (300, 301, 4, 1, 2, NULL), "
                                       "(600, 601, 4, 1, 2, NULL), (1000, 1001, 4, 1, 1, NULL)")),
         exported(
             1, mpi_tables +
                    message("(0, 0, 6, NULL, 2, 501), (310, 310, 6, 0, NULL, 501), (610, 610, 6, "
                            "NULL, NULL, 501), "
                            "(1010, 1020, 5, 0, 7, NULL), (1030, 1030, 6, NULL, NULL, 501)") +
                    waits("(1, 305, 501), (311, 605, 501), (611, 1005, 501), (1031, 1040, 501)"))});
    EXPECT_EQ(nanoseconds(a.value("mpi_latesender", 1, "MPI_Waitall")), 299 + 289 + 389);
    EXPECT_THAT(a.problems(), IsEmpty());
    EXPECT_THAT(summary.notes, Contains(HasSubstr("assumed for 1 receive")));
}

// The exchanges are alike on both sides, differ in their tags, and have MPI_PROC_NULL on one.
TEST_F(Nsight, ASendrecvWithOneRowAlsoReceives) {
    const Analysed a = imported(
        {exported(0, mpi_tables +
                         message("(500, 510, 12, 1, 0, NULL), (800, 810, 12, 1, 1, NULL), (800, "
                                 "810, 12, 1, 2, NULL), "
                                 "(900, 910, 12, 1, 3, NULL), (900, 910, 12, NULL, NULL, NULL)")),
         exported(1, mpi_tables +
                         message("(0, 510, 12, 0, 0, NULL), (600, 810, 12, 0, 2, NULL), (600, 810, "
                                 "12, 0, 1, NULL), "
                                 "(870, 910, 12, NULL, NULL, NULL), (870, 910, 12, 0, 3, NULL)"))});
    EXPECT_EQ(nanoseconds(a.value("mpi_latesender", 1)), 500 + 200 + 30);
    EXPECT_EQ(a.total("bytes_rcvd"), 5 * 8);
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST_F(Nsight, ACancelledWildcardDoesNotTakeALaterMessage) {
    const Analysed a = imported(
        {exported(0, mpi_tables + message("(900, 910, 4, 1, 5, NULL)")),
         exported(1, mpi_tables + message("(0, 5, 6, -1, NULL, 501), (90, 95, 6, -1, NULL, 501)") +
                         waits("(10, 20, 501), (100, 950, 501)"))});
    EXPECT_EQ(nanoseconds(a.value("mpi_latesender", 1, "MPI_Waitall")), 800);
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST_F(Nsight, AFreedReceiveKeepsItsMessage) {
    const Analysed a = imported(
        {exported(0, mpi_tables + message("(10, 20, 4, 1, 5, NULL), (900, 910, 4, 1, 5, NULL)")),
         exported(1, mpi_tables + message("(0, 5, 6, 0, 5, 501), (90, 95, 6, 0, 5, 501)") +
                         waits("(100, 950, 501)"))});
    EXPECT_EQ(nanoseconds(a.value("mpi_latesender", 1, "MPI_Waitall")), 800);
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST_F(Nsight, PyTorchsNumberedRangesAreOneFunction) {
    const Analysed a = imported({exported(0, R"(
        CREATE TABLE NVTX_EVENTS (start, end, text, globalTid DEFAULT {1}, eventType DEFAULT 59);
        INSERT INTO NVTX_EVENTS (start, end, text)
            VALUES (0, 5, 'aten::add, seq = 1, op_id = 4'), (10, 15, 'aten::add, op_id = 5');)")});
    EXPECT_EQ(a.value("visits", 0, "aten::add"), 2);
}

TEST_F(Nsight, AWaitThatIsOnlyARangeIsNoAllClear) {
    const Analysed a = imported({exported(0, R"(CREATE TABLE NVTX_EVENTS AS
        SELECT 0 AS start, 50 AS end, {1} AS globalTid, 'MPI_Waitall' AS text, 59 AS eventType, 1 AS domainId;)")});
    EXPECT_EQ(a.problems(), (ProblemCounts{{"missing_records", 1}}));
}

TEST_F(Nsight, OneRankOfTwoIsNoAllClear) {
    const Path file = exported(1, mpi_tables + message("(2000, 5200, 5, 0, 5, NULL)"));
    EXPECT_TRUE(analyze(archive_of({file})).problems().contains("missing_location"));
}

TEST_F(Nsight, MatchesNcclAcrossFiles) {
    const Analysed a = imported(
        {exported(0, kernel_table + call("(0, 10, 1, 1)") + kernel("(100, 9000, 1, 9)")),
         exported(1, kernel_table + call("(0, 10, 1, 1)") + kernel("(8100, 9000, 1, 9)"))});
    EXPECT_EQ(nanoseconds(a.total("device_collective_wait")), 8000);
    EXPECT_EQ(a.result.run.devices, 2);
}

TEST_F(Nsight, AWaitForAnUnknownThreadIsNoAllClear) {
    for (const std::string name :
         {"pthread_join", "pthread_cond_clockwait", "sem_timedwait", "futex"}) {
        const Analysed a =
            imported({exported(0, "INSERT INTO StringIds VALUES (99, '" + name + R"(');
            CREATE TABLE OSRT_API AS SELECT 0 AS start, 5000 AS end, {1} AS globalTid, 99 AS nameId;)")});
        EXPECT_EQ(a.problems(), (ProblemCounts{{"missing_records", 1}})) << name;
    }
}

TEST_F(Nsight, WhatMpiAsksOfTheSystemOrOfCudaIsPartOfItsCall) {
    const std::string inside =
        "CREATE TABLE OSRT_API AS SELECT 10 AS start, 3000 AS end, {1} AS globalTid, 10 AS nameId;";
    const Analysed a =
        imported({exported(0, mpi_tables + message("(4000, 4100, 4, 1, 5, NULL)")),
                  exported(1, mpi_tables + message("(0, 4200, 5, 0, 5, NULL)") + inside +
                                  kernel_table + call("(3100, 3900, 2, 1)"))});
    EXPECT_EQ(nanoseconds(a.value("time", 1, "MPI_Recv")), 4200);
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST_F(Nsight, BadRowsAreCountedAndACutFileGetsItsCause) {
    const Path file = exported(0, kernel_table + call("(0, 10, 1, 1)") +
                                      kernel("(20, 30, 1, 3), (50, 40, 2, 3), (NULL, 40, 3, 3)"));
    EXPECT_EQ(imported({file}).problems(), (ProblemCounts{{"unusable_record", 2}}));
    std::filesystem::resize_file(file, 5000);
    EXPECT_THAT(refusal(file), HasSubstr("malformed"));
    EXPECT_THAT(refusal(exported(0, "")), HasSubstr("no GPU activity, and no calls"));
}

}  // namespace
}  // namespace waitscope::test
