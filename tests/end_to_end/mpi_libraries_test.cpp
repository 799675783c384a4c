// The same programs on Open MPI and on MPICH, and programs that we did not write.

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

using testing::Each;
using testing::HasSubstr;

// Debian's two MPIs, and the newer ones that `./dev mpis` installs from conda-forge.
class Library : public Shell, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        if (!has(tool("mpicc"))) {
            GTEST_SKIP() << tool("mpicc") << " is not installed";
        }
    }

    static bool is_from_conda() { return GetParam().ends_with('5'); }
    static bool is_mpich() { return GetParam().starts_with("mpich"); }

    static std::string tool(const std::string& name) {
        return is_from_conda() ? SOURCE_DIR "/build/mpis/" + GetParam() + "/bin/" + name
                               : name + "." + GetParam();
    }

    // conda-forge's wrappers would call its own compilers, and MPICH's sets no path to its library.
    static std::string compiler(const std::string& name) {
        return "OMPI_CC=cc MPICH_CC=cc OMPI_FC=gfortran MPICH_FC=gfortran " + tool(name) +
               (is_from_conda() ? " -Wl,-rpath," + tool("../lib") : "");
    }

    static std::string launcher() {
        return tool("mpirun") + (is_mpich() ? "" : " --oversubscribe --bind-to none");
    }

    void build(const std::string& program) const {
        const Outcome built =
            sh(compiler("mpicc") + " -w -g -pthread -o app $PROGRAMS/" + program + ".c");
        ASSERT_EQ(built.status, 0) << built.err;
    }

    Analysed run(const std::string& scenario, int ranks = 3) const {
        SCOPED_TRACE(scenario);
        return record("waitscope record --force -o out -- " + launcher() + " -n " +
                      std::to_string(ranks) + " ./app " + scenario);
    }

    std::string count(const std::string& event) const {
        return sh("otf2-print out/traces.otf2 | grep -c '^" + event + " '").out;
    }
};

TEST_P(Library, RecordsMessagesAndCollectivesFromC) {
    build("coverage");
    EXPECT_THAT(run("send_modes").by_location("bytes_rcvd"), Each(88));
    EXPECT_EQ(run("communicators").total("comms_recv"), 12 * 3 + 3 * 2 + 1 + 1);
    EXPECT_EQ(run("collectives").value("bytes_cin", 1, "MPI_Gatherv"), 24);
    build("planted");
    EXPECT_THAT(run("late_sender", 2).value("mpi_latesender", 1), about_the_planted_time);
}

TEST_P(Library, RecordsTheRestOfMpi3) {
    build("coverage_mpi3");
    run("immediate_collectives");
    EXPECT_EQ(count("NON_BLOCKING_COLLECTIVE_COMPLETE"), "54\n");
    EXPECT_THAT(run("neighbourhoods").by_location("bytes_cin"), Each(10 * 8));
    const Analysed one_sided = run("one_sided");
    EXPECT_THAT(one_sided.by_location("bytes_put"), Each(9 * 4));
    EXPECT_THAT(one_sided.by_location("bytes_get"), Each(6 * 4));
    const Analysed files = run("files");
    EXPECT_THAT(files.by_location("io_bytes_written"), Each(16));
    EXPECT_THAT(files.by_location("io_bytes_read"), Each(12));
}

TEST_P(Library, ANewJobDoesNotJoinTheRecordingOfAKilledOne) {
    build("planted");
    const std::string record_inside = launcher() + " -n 2 waitscope record -o out ";
    write_file(folder / "killed", "./app late_sender; kill -KILL $PPID");
    sh(record_inside + "-- sh killed");
    EXPECT_THAT(sh(record_inside + "-- ./app late_sender").err,
                testing::HasSubstr("already holds a recording"));
    EXPECT_EQ(record(record_inside + "--force -- ./app late_sender").result.run.ranks, 2);
}

TEST_P(Library, RecordsLargeCounts) {
    build("coverage_mpi3");
    if (sh(launcher() + " -n 3 ./app large_counts").out.starts_with("none")) {
        GTEST_SKIP() << "this MPI is older than MPI 4";
    }
    const Analysed a = run("large_counts");
    EXPECT_EQ(a.value("bytes_rcvd", 1, "MPI_Recv_c"), 8);
    EXPECT_EQ(a.value("bytes_cin", 1, "MPI_Alltoallv_c"), 12);
}

TEST_P(Library, CountsEachCallOfFortransThreeBindingsOnce) {
    if (!has("gfortran")) {
        GTEST_SKIP() << "gfortran is not installed";
    }
    for (const std::string binding : {"77", "90", "2008"}) {
        SCOPED_TRACE(binding);
        const Outcome built =
            sh(compiler("mpifort") + " -w -fallow-argument-mismatch -o app -DBINDING=" + binding +
               " $PROGRAMS/bindings.F90");
        if (built.err.find("created by a different version of GNU Fortran") != std::string::npos) {
            GTEST_SKIP() << "mpif.h works, but this gfortran cannot read the MPI's modules";
        }
        ASSERT_EQ(built.status, 0) << built.err;
        const Analysed a = run("", 2);
        EXPECT_THAT(a.value("mpi_latesender", 1, "MPI_Recv"), about_the_planted_time);
        EXPECT_THAT(first_cause(a), HasSubstr("physics::dawdle"));
        for (const char* call : {"MPI_Init", "MPI_Barrier", "MPI_Isend", "MPI_Waitall",
                                 "MPI_Allreduce", "MPI_Finalize"}) {
            EXPECT_EQ(a.value("visits", 0, call), 1) << call;
        }
        EXPECT_EQ(a.value("bytes_cin", 0, "MPI_Allreduce"), 4);  // It is in place.
    }
}

TEST_P(Library, WorksInsideItsLauncherAndWithSeveralPrograms) {
    build("planted");
    const Analysed inside = record(launcher() + " -n 2 waitscope record -o out -- ./app barrier");
    EXPECT_THAT(inside.value("mpi_barrier_wait", 1), about_the_planted_time);
    const Analysed two = record("cp app other; waitscope record --force -o out -- " + launcher() +
                                " -n 1 ./app barrier : -n 1 ./other barrier");
    EXPECT_THAT(two.inclusive("mpi_barrier_wait", 1, "other/"), about_the_planted_time);
}

TEST_P(Library, FindsTheWaitsOfMpi4) {
    build("coverage_mpi4");
    if (sh(launcher() + " -n 2 ./app isendrecv").out.starts_with("none")) {
        GTEST_SKIP() << "this MPI is older than MPI 4";
    }
    const std::pair<std::string, std::string> plants[] = {
        {"persistent_collective", "mpi_icollective_wait"},
        {"crossed_collectives", "mpi_icollective_wait"},
        {"isendrecv", "mpi_latesender"},
        {"partitioned", "mpi_latesender"},
        {"session", "mpi_wait_nxn"}};
    for (const auto& [scenario, metric] : plants) {
        const Analysed a = run(scenario, 2);
        EXPECT_THAT(a.value(metric, 1), about_the_planted_time) << scenario;
        EXPECT_THAT(first_cause(a), HasSubstr("nanosleep")) << scenario;
    }
    EXPECT_EQ(run("isendrecv", 2).value("bytes_rcvd", 1), 12);
}

TEST_P(Library, OnAGraphOnlyTheLateRanksNeighbourWaits) {
    build("requests");
    const Analysed a = run("graph");
    EXPECT_THAT(a.value("mpi_neighbor_wait", 1), about_the_planted_time);
    EXPECT_EQ(a.value("mpi_neighbor_wait", 0), 0);
    EXPECT_LT(a.value("mpi_neighbor_wait", 2), 0.25);
}

TEST_P(Library, AWeakReferenceFindsOnlyWhatTheLibraryHas) {
    build("requests");
    EXPECT_EQ(run("weak_reference", 2).value("bytes_cin", 1), 4);
}

TEST_P(Library, WaitanyCompletesTheRequestThatItReturns) {
    build("requests");
    EXPECT_EQ(run("wait_any", 1).value("bytes_rcvd", 0, "MPI_Waitany"), 2000 * 4);
}

TEST_P(Library, AWaitOnAnUnknownRequestIsAProblem) {
    build("requests");
    const Outcome outcome =
        sh("waitscope run -o out -- " + launcher() + " -n 1 ./app unknown_request");
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("healthy")));
    EXPECT_THAT(valid_archive().problems(),
                testing::ElementsAre(testing::Pair("unknown_request", 1)));
}

TEST_P(Library, APreloadThatIsGivenToTheLauncherIsMergedWithOurs) {
    build("planted");
    const std::string theirs = "$BUILD/tests/programs/libfork_safe_library.so";
    const std::string option =
        is_mpich() ? " -genv LD_PRELOAD " + theirs : " -x LD_PRELOAD=" + theirs;
    write_file(folder / "rank", "grep -q fork_safe /proc/$$/maps && exec ./app barrier");
    const Analysed a =
        record("waitscope record -o out -- " + launcher() + option + " -n 2 sh rank");
    EXPECT_THAT(a.value("mpi_barrier_wait", 1), about_the_planted_time);
}

// With MPICH 5, the import loads UCX, which rewrites mmap while samples are being taken.
TEST_P(Library, RecordsItsMpi4py) {
    const std::string python = is_from_conda() ? tool("python") : "/usr/bin/python3";
    if (GetParam() == "mpich" || sh(python + " -c 'import mpi4py'").status != 0) {
        GTEST_SKIP() << "there is no mpi4py for this MPI";
    }
    write_file(folder / "late.py", R"(
import array, time
from mpi4py import MPI
world = MPI.COMM_WORLD
total = array.array("i", [1])
world.Allreduce(MPI.IN_PLACE, total)
assert total[0] == 2
if world.rank == 0:
    time.sleep(0.5)
    world.send({"a": 1}, dest=1)
else:
    assert world.recv(source=0) == {"a": 1}
)");
    const Analysed a = record("waitscope record --timeout 2m --sample-rate 5000 -o out -- " +
                              launcher() + " -n 2 " + python + " late.py");
    EXPECT_THAT(a.value("mpi_probe_wait", 1), about_the_planted_time);
}

INSTANTIATE_TEST_SUITE_P(Mpis, Library, testing::Values("openmpi", "mpich", "openmpi5", "mpich5"));

TEST_F(Shell, MpiIsRecordedThroughAHandleWhateverNameItIsOpenedBy) {
    const std::string record_with = "waitscope record --force -o out -- $MPIRUN -n 2 by_handle ";
    const std::string library =
        R"sh($(ldd $(command -v planted) | grep -o '/[^ ]*libmpi.so[^ ]*'))sh";
    EXPECT_THAT(record(record_with + library).value("mpi_barrier_wait", 1), about_the_planted_time);
    EXPECT_THAT(record("ln -s " + library + " libmpi.so; " + record_with + "./libmpi.so")
                    .value("mpi_barrier_wait", 1),
                about_the_planted_time);
}

TEST_F(Shell, ASendThatNobodyReceivedIsAWarningOfCheck) {
    sh("waitscope record -o out -- $MPIRUN -n 2 requests unreceived");
    const Outcome check = sh("waitscope check out");
    EXPECT_EQ(check.status, 0);
    EXPECT_THAT(check.out, testing::ContainsRegex("warning: [^\n]*receive"));
}

// Each shell stands for a rank of a launcher that gives no other variable.
TEST_F(Shell, RanksAreKnownByTheVariablesOfPalsAndPmix) {
    for (const std::string variables : {"PALS_APID=a PALS_RANKID", "PMIX_NAMESPACE=a PMIX_RANK"}) {
        const Analysed a = record("rm -rf out; for rank in 0 1; do " + variables +
                                  "=$rank waitscope record -o out -- threads join & done; wait; "
                                  "waitscope analyze out");
        EXPECT_EQ(a.result.run.ranks, 2) << variables;
    }
}

class Application : public Shell {};

TEST_F(Application, Hpcc) {
    if (sh("command -v hpcc && cp /usr/share/doc/hpcc/examples/_hpccinf.txt example").status != 0) {
        GTEST_SKIP() << "hpcc and its example input are not installed";
    }
    const Analysed a =
        record(R"(sed -e 's/^1000 .*Ns/200 Ns/' -e 's/^2 .*Ps/1 Ps/' example >hpccinf.txt
                                 waitscope record -o out -- $MPIRUN -n 2 hpcc)");
    EXPECT_GT(a.total("comms_recv"), 1000);
    EXPECT_THAT(read_file(folder / "hpccoutf.txt"), HasSubstr("Success=1"));
}

TEST_F(Application, GromacsWithThreads) {
    if (!has("gmx")) {
        GTEST_SKIP() << "GROMACS (gmx) is not installed";
    }
    write_file(folder / "water.top",
               "#include \"oplsaa.ff/forcefield.itp\"\n#include \"oplsaa.ff/spc.itp\"\n[ system "
               "]\nwater\n[ molecules ]\n");
    write_file(folder / "water.mdp", "nsteps = 20\nrvdw = 0.9\nrcoulomb = 0.9\n");
    const Analysed a = record(R"(gmx solvate -cs spc216 -box 4 4 4 -p water.top -o water.gro &&
        gmx grompp -f water.mdp -c water.gro -p water.top -maxwarn 9 &&
        waitscope record -o out -- gmx mdrun -ntmpi 2 -ntomp 2 -pin off)");
    EXPECT_EQ(a.result.run.threads, 4);
    EXPECT_GT(a.total("omp_ibarrier_wait"), 0);
}

}  // namespace
}  // namespace waitscope::test
