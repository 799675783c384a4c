#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "end_to_end/shell.h"
#include "otf2/archive_reader.h"
#include "report/words/finding_words.h"

namespace waitscope::test {
namespace {

using analysis::Finding;
using analysis::FindingKind;
using testing::HasSubstr;

// A busy machine adds a finding of its own.
const Finding& first_fault(const Analysed& analysed) {
    for (const Finding& finding : analysed.result.findings) {
        if (finding.kind != FindingKind::CpuContention) {
            return finding;
        }
    }
    throw std::runtime_error("the run has no finding");
}

std::string cause_of_first_fault(const Analysed& analysed) {
    return analysed.result.profile.region_of(first_fault(analysed).cause.value().path).name;
}

std::vector<uint32_t> causers_of_first_fault(const Analysed& analysed) {
    return analysed.result.ranks_of(first_fault(analysed).cause.value().locations);
}

class WorkersInC : public Shell, public testing::WithParamInterface<std::string> {};

TEST_P(WorkersInC, AParentWaitsForTheChildThatWakesIt) {
    const Analysed a = record("waitscope record --timeout 1m -o out -- workers " + GetParam());
    EXPECT_THAT(a.value("wakeup_wait", 0), about_the_planted_time);
    EXPECT_THAT(a.inclusive("delay_wakeup", 1, "late_work"), about_the_planted_time);
    EXPECT_THAT(report::words_for(a.result, first_fault(a)).headline, HasSubstr("for worker 1"));
}

INSTANTIATE_TEST_SUITE_P(Ways, WorkersInC,
                         testing::Values("pipe", "full", "socketpair", "unix", "tcp", "semaphore",
                                         "child", "poll", "select", "epoll"));

// `./dev pythons` installs those with a version.
class Python : public Shell, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        if (sh(python() + " -c pass").status != 0) {
            GTEST_SKIP() << python() << " is not installed";
        }
    }

    static std::string python() {
        return GetParam() == "python3" ? "python3"
                                       : "$BUILD/../pythons/" + GetParam() + "/bin/python";
    }

    // Python itself may start helpers that are not recorded.
    Analysed record_script(const std::string& script, const std::string& options = "") const {
        const Outcome outcome = sh(fmt::format(
            "python=$({} -c 'import sys; print(sys.executable)') && "
            "waitscope record --force --timeout 2m {} -o out -- $python $PROGRAMS/python/{}",
            python(), options, script));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        Analysed analysed = valid_archive();
        EXPECT_THAT(analysed.problems(), testing::IsEmpty());
        return analysed;
    }

    uint64_t line_with(const std::string& text, const std::string& script) const {
        return std::stoul(sh(fmt::format("grep -n -F '{}' $PROGRAMS/python/{}", text, script)).out);
    }

    // Those that the archive's stacks have for a function.
    std::set<uint32_t> lines_in(const std::string& function) const {
        const otf2::ArchiveReader archive(folder / "out");
        const trace::Definitions& definitions = archive.definitions();
        std::set<uint32_t> lines;
        for (const trace::CallingContext& context : definitions.contexts) {
            if (definitions.regions[*definitions.region_ids.find(context.region)].name ==
                function) {
                lines.insert(context.line);
            }
        }
        return lines;
    }
};

TEST_P(Python, FramesHaveTheirQualifiedNamesAndLines) {
    const Analysed a = record_script("frames.py 300");
    for (const auto& [function, comment] :
         {std::pair("Mesh.__init__", "# in the constructor"),
          std::pair("Mesh.relax.<locals>.cell", "# in the inner function"),
          std::pair("größe", "# in the generator"), std::pair("task", "# in the coroutine")}) {
        EXPECT_THAT(lines_in(function), testing::Contains(line_with(comment, "frames.py")))
            << function;
    }
    EXPECT_GE(a.inclusive("time", 0, "main/logged.<locals>.wrapper/Mesh.relax"), 0.01);
    EXPECT_GE(a.inclusive("time", 0, "(unknown callers)/recurse"), 0.01);
    EXPECT_GT(a.inclusive("comp", 1, "Thread.run/compute"), 0.2);
    // Each of these is freed, and the next gets its address.
    for (int number = 0; number < 300; ++number) {
        ASSERT_THAT(lines_in(fmt::format("made_{}", number)), testing::Contains(1)) << number;
    }
    EXPECT_THAT(a.json(), testing::Not(HasSubstr("_PyEval_")));
}

TEST_P(Python, SamplesAndSignalsMayComeAtAnyMoment) {
    const Analysed a = record_script("churn.py 1.5", "--sample-rate 10000");
    EXPECT_GT(a.inclusive("comp", 0, "churn"), 0.5 * a.inclusive("comp", 0, ""));
    EXPECT_EQ(a.result.worker_count(), 1);
}

// In each of six steps, one task takes 0.4 s and the other 0.02 s.
TEST_P(Python, AnUnevenMapIsBlamedOnItsFunction) {
    for (const char* way :
         {"uneven fork", "uneven spawn", "uneven_futures forkserver", "uneven_threads"}) {
        SCOPED_TRACE(way);
        const Analysed a = record_script(std::string("pools.py ") + way);
        const Finding& finding = first_fault(a);
        EXPECT_EQ(finding.kind, FindingKind::Imbalance);
        EXPECT_THAT(finding.seconds, testing::AllOf(testing::Gt(3.7), testing::Lt(6)));
        EXPECT_THAT(report::words_for(a.result, finding).because,
                    HasSubstr(fmt::format("nap (pools.py:{})", line_with("def nap", "pools.py"))));
        for (const trace::LocationId waiter : finding.waiters) {
            EXPECT_THAT(a.result.run.services, testing::Not(testing::Contains(waiter)));
        }
    }
}

TEST_P(Python, AStarvingPoolWaitsForItsParent) {
    const Analysed a = record_script("pools.py starving");
    EXPECT_EQ(cause_of_first_fault(a), "prepare_tasks");
    EXPECT_EQ(first_fault(a).kind, FindingKind::SerialSection);
    EXPECT_THAT(a.result.ranks_of(first_fault(a).waiters), testing::ElementsAre(1, 2));
    // One of three processes works. With the pool's three threads, it would be one of six.
    EXPECT_EQ(a.result.run.services.size(), 3);
    EXPECT_GT(a.result.efficiency.overall.parallel, 0.25);
}

TEST_P(Python, AReplayMovesWorkersWithTheirParent) {
    record_script("pools.py prelude_and_pool");
    const auto json = nlohmann::json::parse(
        sh("waitscope whatif out --json - --scale prepare_tasks=0 --scale nap=0.5").out);
    const double gain =
        json["before"]["seconds"].get<double>() - json["after"]["seconds"].get<double>();
    EXPECT_THAT(gain, testing::AllOf(testing::Gt(0.35), testing::Lt(0.55)));
}

TEST_P(Python, TheGilAndLocksAreBlamedOnTheirHolders) {
    const Analysed gil = record_script("pools.py gil");
    EXPECT_GT(gil.total("python_gil_wait"), 0.5);
    EXPECT_EQ(first_fault(gil).kind, FindingKind::Lock);
    EXPECT_EQ(cause_of_first_fault(gil), "spin");

    const Analysed lock = record_script("pools.py lock");
    EXPECT_GT(lock.total("semaphore_contention"), 0.35);
    EXPECT_EQ(first_fault(lock).kind, FindingKind::Lock);
    EXPECT_EQ(cause_of_first_fault(lock), "nap");
}

TEST_P(Python, AnEventLoopWaitsForTheProcessThatAnswers) {
    const Analysed a = record_script("pools.py event_loop");
    EXPECT_THAT(a.inclusive("delay_wakeup", 1, "answer_late"), about_the_planted_time);
    EXPECT_EQ(first_fault(a).wait_place.value().line, line_with("asyncio.run(", "pools.py"));
}

TEST_P(Python, DoctorKnowsTheOneOnThePath) {
    const std::string version =
        sh(python() + R"( -c 'import sys; print("%d.%d" % sys.version_info[:2], end="")')").out;
    EXPECT_THAT(sh("PATH=$(dirname $(command -v " + python() + ")):$PATH waitscope doctor").out,
                HasSubstr("python3 is CPython " + version + ". Its functions"));
}

INSTANTIATE_TEST_SUITE_P(Versions, Python, testing::Values("python3", "3.9", "3.14"));

TEST_F(Shell, AnUnknownPythonGetsNativeStacksAndANote) {
    write_file(folder / "python.c", R"(
#include <pthread.h>
const char* Py_GetVersion(void) { return "3.99.1 (main) [GCC]";
}
static void* nothing(void* result) {
    return result;
}
int main(void) {
    pthread_t thread;
    return pthread_create(&thread, 0, nothing, 0) || pthread_join(thread, 0);
})");
    const Analysed a =
        record("cc -rdynamic -pthread -o python python.c && waitscope record -o out -- ./python");
    EXPECT_THAT(a.result.run.notes, testing::Contains(HasSubstr("Python 3.99.1 is not one of")));
    EXPECT_GT(a.value("visits", 0, "main/pthread_create"), 0);
}

// Ten steps, with four samples each that take 0.1 s to load where they are slow.
class Training : public Shell {
protected:
    void SetUp() override {
        if (sh("test -x $BUILD/../pythons/torch/bin/torchrun").status != 0) {
            GTEST_SKIP() << "PyTorch is not installed; ./dev pythons does that";
        }
    }

    static std::string launched(int ranks, const std::string& arguments) {
        return fmt::format(
            "$BUILD/../pythons/torch/bin/torchrun --standalone --local-addr 127.0.0.1 "
            "--nproc-per-node {} $PROGRAMS/python/training.py {}",
            ranks, arguments);
    }

    // PyTorch starts helpers that are not recorded.
    Analysed record_training(const std::string& command) const {
        const Outcome outcome = sh("waitscope record --timeout 4m -o out -- " + command);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return valid_archive();
    }
};

TEST_F(Training, ARankWaitsForAnothersDataLiveAndInKinetosFiles) {
    const Analysed live = record_training(launched(2, "buckets 0 profile"));
    EXPECT_EQ(live.result.run.ranks, 2);
    EXPECT_EQ(live.result.steps.value().count, 10);
    EXPECT_EQ(cause_of_first_fault(live), "Samples.__getitem__");
    EXPECT_THAT(causers_of_first_fault(live), testing::ElementsAre(1));
    EXPECT_THAT(first_fault(live).gain.value(), testing::AllOf(testing::Gt(1.4), testing::Lt(2.6)));
    const double waited = live.inclusive("gloo_collective_wait", 0, "Tensor.backward");
    EXPECT_THAT(waited, testing::AllOf(testing::Gt(3), testing::Lt(5.5)));

    ASSERT_EQ(sh("waitscope import -o imported rank-0.json rank-1.json").status, 0);
    const Analysed imported = valid_archive("imported");
    EXPECT_NEAR(imported.inclusive("gloo_collective_wait", 0, "backward"), waited, 0.05 * waited);
    EXPECT_THAT(imported.path_name(first_fault(imported).cause.value().path),
                HasSubstr("__getitem__"));
    EXPECT_EQ(imported.result.steps.value().count, 10);
}

TEST_F(Training, TheChainOfCausesLeadsIntoALoadersWorkers) {
    const Analysed a = record_training(launched(2, "ddp 2"));
    EXPECT_EQ(a.result.worker_count(), 4);
    EXPECT_EQ(cause_of_first_fault(a), "Samples.__getitem__");
    for (const trace::LocationId causer : first_fault(a).cause->locations) {
        EXPECT_EQ(a.result.profile.locations[causer].parent, trace::ProcessId{1});
    }
    EXPECT_GT(first_fault(a).chained_seconds, 0.8);
}

TEST_F(Training, CollectivesAreMatchedWithinTheirGroups) {
    const Analysed a = record_training(launched(4, "groups"));
    EXPECT_THAT(a.inclusive("gloo_collective_wait", 2, "reduce_in_pairs"),
                testing::AllOf(testing::Gt(2.3), testing::Lt(4.5)));
    EXPECT_LT(a.inclusive("gloo_collective_wait", 0, "reduce_in_pairs"), 1.5);
    EXPECT_GT(a.inclusive("delay_n2n", 3, "late_in_pair"), 2.3);
}

}  // namespace
}  // namespace waitscope::test
