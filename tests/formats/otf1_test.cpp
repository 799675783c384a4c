#include <fmt/format.h>
#include <zlib.h>

#include <random>
#include <sstream>

#include "formats/imported.h"

namespace waitscope::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

// As VampirTrace 5.14 writes them. A tick is a second, and all numbers are hexadecimal.
constexpr const char* common_definitions = R"(DV1.c.4"salmon"
DTR1
DP1NM"Process 0"
DP2NM"Process 1"
DPG1M1,2,NM"All"
DPG2M1,2,NM"node7"
DPGaM1,2,NM"MPI_COMM_WORLD"
DPGbM2,1,NM"reversed"
DSF1NM"solver.c"
DS1F1LN2a
DFG1NM"Application"
DFG2NM"MPI"
DFG3NM"VT_API"
DFG4NM"OMP"
DFG5NM"CUDART_API"
DFG6NM"CUDA_KERNEL"
DFG7NM"GPU_IDLE"
DF1G1NM"main"
DF2G1NM"work"X1
DF3G2NM"MPI_Send"
DF4G2NM"MPI_Recv"
DF5G2NM"MPI_Irecv"
DF6G2NM"MPI_Wait"
DF7G2NM"MPI_Bcast"
DF8G2NM"MPI_Issend"
DF9G3NM"flush"
DFaG4NM"parallel region"
DFbG4NM"!$omp parallel @solver.c:7"
DFcG4NM"!$omp ibarrier @solver.c:9"
DFdG5NM"cudaLaunch"
DFeG5NM"cudaDeviceSynchronize"
DFfG6NM"stencil"
DF10G7NM"gpu_idle"
DF11G1NM"pthread_mutex_lock"
DCO1NM"MPI_Bcast"Y2
DCNT1G1NM"PAPI_FP_OPS"P0U"#"
)";

// Of words like "5:E2" for events and their times, which are decimal here.
std::string events_of(const std::string& process, const std::string& words) {
    std::istringstream stream(words);
    std::string text;
    for (std::string word; stream >> word;) {
        text += fmt::format("{:x}\n*{}\n{}\n", std::stoull(word), process,
                            word.substr(word.find(':') + 1));
    }
    return text;
}

// OTF flushes its zlib streams, and never ends them.
std::string compressed(std::string text) {
    std::string bytes(text.size() + 100, '\0');
    z_stream stream{};
    deflateInit(&stream, 4);
    stream.next_in = reinterpret_cast<uint8_t*>(text.data());
    stream.avail_in = static_cast<unsigned>(text.size());
    stream.next_out = reinterpret_cast<uint8_t*>(bytes.data());
    stream.avail_out = static_cast<unsigned>(bytes.size());
    deflate(&stream, Z_FULL_FLUSH);
    bytes.resize(stream.total_out);
    deflateEnd(&stream);
    return bytes;
}

using Events = std::map<std::string, std::string>;  // By process.

const Events late_sender = {{"1", "0:PB 0:E1 0:E2 30:L 30:E3 30:S2L400T7Ca 31:L 40:L 40:PE"},
                            {"2", "0:PB 0:E1 10:E4 12:TE1O0 32:R1L400T7Ca 32:L 40:L 40:PE"}};

class Otf1 : public Importing {
protected:
    Path trace(const Events& events, const std::string& more_definitions = "") const {
        std::string master;
        for (const auto& [process, words] : events) {
            master += fmt::format("{0}:{0}\n", process);
            write_file(events_file(process), compressed(events_of(process, words)));
        }
        write_file(scratch / "app.0.def.z", compressed(common_definitions + more_definitions));
        write_file(scratch / "app.otf", master);
        return scratch / "app.otf";
    }

    Path events_file(const std::string& process) const {
        return scratch / ("app." + process + ".events.z");
    }
};

TEST_F(Otf1, FindsALateSenderInTheFileOrItsFolder) {
    for (const Path& input : {trace(late_sender), scratch.path()}) {
        const Analysed a = imported({input});
        EXPECT_EQ(a.value("mpi_latesender", 1, "main/MPI_Recv"), 20);
        EXPECT_EQ(a.value("delay", 0, "main/work"), 20);
        EXPECT_EQ(a.total("bytes_sent"), 1024);
        EXPECT_EQ(a.result.profile.locations.front().host, "node7");
        EXPECT_EQ(summary.calls, 5);
        EXPECT_THAT(a.problems(), IsEmpty());
    }
}

TEST_F(Otf1, ReadsTheLongFormatUncompressedAndAllProcessesInOneStream) {
    write_file(scratch / "long.otf", "1:1,2\r\n");
    write_file(
        scratch / "long.0.def",
        "DEFTIMERRESOLUTION 1\nDEFPROCESS 1 NAME \"P 0\"\nDEFPROCESS 2 NAME \"P 1\"\n"
        "DEFFUNCTION 1 GROUP 1 NAME \"MPI_Send\"\nDEFFUNCTION 2 GROUP 1 NAME \"MPI_Recv\"\n");
    write_file(scratch / "long.1.events",
               "0\r\n*2\r\nENTER 2\r\n1e\n*1\nENTER 1\nSEND 2 LEN 8 TAG 0 COMM 0\nLEAVE\n"
               "20\n*2\nRECEIVE 1 LEN 8 TAG 0 COMM 0\nLEAVE 2\n");
    EXPECT_EQ(imported({scratch / "long.otf"}).total("mpi_latesender"), 30);
}

TEST_F(Otf1, GivesNonBlockingCallsTheirRequestsAndPassesOverProcNull) {
    const Analysed a =
        imported({trace({{"1", "0:E1 0:E8 0:S2L8T1Ca 1:L 1:E6 21:L 50:E3 50:S2L8T2Ca 51:L 60:L"},
                         {"2",
                          "0:E1 0:E5 1:L 1:E6 2:L 20:E4 21:R1L8T1Ca 21:L 22:E5 23:L 23:E6 "
                          "52:R1L8T2Ca 52:L 60:L"}})});
    EXPECT_EQ(a.value("mpi_latereceiver", 0, "MPI_Wait"), 19);
    EXPECT_EQ(a.value("mpi_latesender", 1, "MPI_Wait"), 27);
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST_F(Otf1, AnOlderRequestDoesNotOvertakeABlockingReceive) {
    const Analysed a =
        imported({trace({{"1", "0:E1 20:E3 20:S2L8T1Ca 21:L 50:E3 50:S2L8T1Ca 51:L 60:L"},
                         {"2",
                          "0:E1 0:E5 1:L 1:E6 2:L 2:E4 21:R1L8T1Ca 21:L 22:E5 23:L 23:E6 "
                          "52:R1L8T1Ca 52:L 60:L"}})});
    EXPECT_EQ(a.value("mpi_latesender", 1, "MPI_Recv"), 18);
    EXPECT_EQ(a.value("mpi_latesender", 1, "MPI_Wait"), 27);
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST_F(Otf1, AWaitallOfSendsAndReceivesSaysWhatItCannotShow) {
    const Analysed a =
        imported({trace({{"1", "0:E1 0:E5 0:L 0:E8 0:S2L8T1Ca 0:L 1:E20 51:R2L8T1Ca 51:L 60:L"},
                         {"2", "0:E1 0:E3 0:S1L8T1Ca 0:L 50:E4 51:R1L8T1Ca 51:L 60:L"}},
                        "DF20G2NM\"MPI_Waitall\"\n")});
    EXPECT_THAT(a.result.run.notes, testing::ElementsAre(HasSubstr("cannot be seen in 1 call")));
}

TEST_F(Otf1, ARootIsAProcessInOldAndNewCollectives) {
    const Analysed a =
        imported({trace({{"1", "0:E1 5:E7 5:COP1CbRT2S0R8D1a 31:L 40:L"},
                         {"2", "0:E1 30:E7 30:COPB1H1CbRT2S8R0 31:COPE1 31:L 40:L"}})});
    EXPECT_EQ(a.value("mpi_latebroadcast", 0), 25);
}

TEST_F(Otf1, CountersBelongToTheirFunctionsAndAFlushIsOverhead) {
    const Analysed a =
        imported({trace({{"1", "0:E1 0:CNT1V1000 1:E2 1:CNT1V1002 9:CNT1V1066 9:L 10:E9 14:L 20:L"},
                         {"2", "0:E1 20:L"}})});
    EXPECT_EQ(a.value("PAPI_FP_OPS", 0, "main/work"), 100);
    EXPECT_EQ(a.total("PAPI_FP_OPS"), 102);
    EXPECT_EQ(a.total("overhead"), 4);
}

TEST_F(Otf1, FindsEachRegionsTeamAndItsBarrierWaits) {
    const Analysed a = imported(
        {trace({{"1", "0:E1 1:Ea 1:Eb 5:Ec 20:L 20:L 20:L 21:Ea 21:Eb 30:Ec 30:L 30:L 30:L 31:L"},
                {"100001", "1:Eb 1:E2 20:L 20:Ec 20:L 20:L 21:Eb 23:Ec 30:L 30:L"},
                {"200001", "1:Eb 10:Ec 20:L 20:L"},
                {"2", "0:E1 31:L"}},
               "DP100001NM\"Thread 0:1\"PT1\nDP200001NM\"Thread 0:2\"PT1\n")});
    EXPECT_EQ(a.by_location("omp_ibarrier_wait"), (std::vector<double>{15, 7, 10, 0}));
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST_F(Otf1, ALockWithoutItsHolderIsNoAllClear) {
    const Analysed a =
        imported({trace({{"1", "0:E1 40:L"}, {"100001", "0:E11 30:L"}, {"2", "0:E1 40:L"}},
                        "DP100001NM\"Thread 0:1\"PT1\n")});
    EXPECT_EQ(a.problems(), (ProblemCounts{{"missing_records", 1}}));
}

TEST_F(Otf1, StreamsHaveKernelsAndCopies) {
    const Analysed a =
        imported({trace({{"1", "0:E1 9:Ed 10:L 10:Ee 30:L 40:L"},
                         {"100001", "0:E10 10:L 10:Ef 30:L 31:T0P1CcT0L100 35:M0CcT0"},
                         {"2", "0:E1 40:L"}},
                        "DP100001NM\"CUDA[1:7] 0:1\"PT1\n")});
    EXPECT_EQ(a.total("device_kernels"), 20);
    EXPECT_EQ(a.total("device_copies"), 4);
    EXPECT_EQ(a.total("bytes_device"), 256);
    EXPECT_EQ(a.total("cuda_kernel_wait"), 20);
    EXPECT_EQ(a.result.profile.devices.front().title(), "NVIDIA GPU 1");
}

TEST_F(Otf1, IdleTimeOfOlderVersionsIsNoKernelAndAnOpenKernelIsACut) {
    const Analysed a = analyze(archive_of(
        {trace({{"1", "0:E1 9:Ed 10:L 40:L"},
                {"100001", "0:E20 10:L 10:Ef 30:L 31:Ef"},
                {"2", "0:E1 40:L"}},
               "DP100001NM\"CUDA[0] 0:1\"PT1\nDFG8NM\"CUDA_IDLE\"\nDF20G8NM\"compute_idle\"\n")}));
    EXPECT_EQ(a.total("device_kernels"), 20);
    EXPECT_EQ(a.problems(), (ProblemCounts{{"truncated_file", 1}}));
}

TEST_F(Otf1, ARankWithoutEventsIsNoAllClear) {
    const Path master = trace({{"1", "0:E1 40:L"}, {"2", "0:E1 40:L"}});
    write_file(scratch / "app.2.events", "");
    EXPECT_EQ(analyze(archive_of({master})).problems(), (ProblemCounts{{"truncated_file", 1}}));
    write_file(master, "1:1\n");
    EXPECT_EQ(analyze(archive_of({master})).problems(), (ProblemCounts{{"missing_location", 1}}));
}

TEST_F(Otf1, OtherTracesInItsFolderAreToldOf) {
    trace(late_sender);
    write_file(scratch / "rank0.json", R"({"traceEvents": []})");
    EXPECT_THAT(imported({scratch.path()}).result.run.notes,
                testing::ElementsAre(HasSubstr("rank0.json")));
}

TEST_F(Otf1, ACutAtAnyByteIsAProblem) {
    const Path master = trace(late_sender);
    const std::string whole = read_file(events_file("2"));
    for (size_t length = 0; length < whole.size(); ++length) {
        write_file(events_file("2"), whole.substr(0, length));
        EXPECT_TRUE(analyze(archive_of({master})).problems().contains("truncated_file")) << length;
    }
}

TEST_F(Otf1, DamageAndMissingFilesAreToldOf) {
    const Path master = trace(late_sender);
    write_file(events_file("2"), "no zlib");
    EXPECT_TRUE(analyze(archive_of({master})).problems().contains("corrupt_file"));
    std::filesystem::remove(events_file("2"));
    EXPECT_TRUE(analyze(archive_of({master})).problems().contains("missing_location"));
    write_file(events_file("1"), compressed(""));
    EXPECT_THAT(refusal(master), HasSubstr("yields no events"));
    std::filesystem::remove(scratch / "app.0.def.z");
    EXPECT_THAT(refusal(master), HasSubstr("no app.0.def or app.0.def.z"));
    std::filesystem::rename(master, scratch / "app.uctl");
    EXPECT_THAT(refusal(scratch.path()), HasSubstr("vtunify"));
}

TEST_F(Otf1, RecordsInAnyOrderAreAnalysed) {
    const std::vector<std::string> records = {
        "E1",       "E5",           "E6",    "E8",     "E9",     "Ea",     "Eb",       "Ec",
        "Ef",       "E99",          "L",     "L",      "L",      "L",      "S2L8T1Ca", "R1L8T1Cb",
        "S9L8T1Ca", "COPB1H1CaRT7", "COPE1", "CNT1V5", "CNT9V5", "G0P1L8", "M0",       "PE",
        "?"};
    for (unsigned seed = 0; seed < 40; ++seed) {
        std::mt19937 random(seed);
        Events events = {{"1", "0:E1"}, {"2", ""}, {"100001", ""}, {"200001", ""}};
        for (auto& [process, words] : events) {
            for (unsigned time = 0; time < 60; ++time) {
                words +=
                    fmt::format(" {}:{}", time + random() % 3, records[random() % records.size()]);
            }
        }
        const Path master =
            trace(events, "DP100001NM\"Thread 0:1\"PT1\nDP200001NM\"CUDA[0:7]\"PT1\n");
        EXPECT_THAT(analyze(archive_of({master})).problems(), testing::Not(IsEmpty())) << seed;
    }
}

}  // namespace
}  // namespace waitscope::test
