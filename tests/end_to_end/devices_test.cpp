// OpenCL on whatever CPU device there is, and CUDA against a scripted and the real CUPTI.

#include <fmt/core.h>

#include <regex>
#include <sstream>

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

using testing::HasSubstr;

struct TaggedSpan {
    bool is_on_stream = false;
    uint64_t enter = 0;
    uint64_t leave = 0;
    uint64_t id = 0;
    uint64_t awaits = 0;
};

// The calls and the work of a single thread's archive, as libotf2 reads them.
std::vector<TaggedSpan> spans_in(const std::string& listing) {
    static const std::regex event(R"(^(\w+) +(\d+) +(\d+) .*?(?:Value: (\d+))?$)");
    static const std::regex id(R"("stack_id" <\d+>; UINT64; (\d+))");
    std::vector<TaggedSpan> spans;
    std::map<uint64_t, size_t> open;
    std::istringstream lines(listing);
    std::smatch match;
    for (std::string line; std::getline(lines, line);) {
        if (std::regex_search(line, match, id)) {
            spans.back().id = std::stoull(match[1]);
        } else if (!std::regex_match(line, match, event)) {
            continue;
        } else if (const uint64_t location = std::stoull(match[2]);
                   match[1].str().ends_with("ENTER")) {
            open[location] = spans.size();
            spans.push_back({location >> 32 != 0, std::stoull(match[3])});
        } else if (match[1].str().ends_with("LEAVE")) {
            spans[open[location]].leave = std::stoull(match[3]);
        } else if (match[1] == "PARAMETER_UINT64") {
            spans[open[location]].awaits = std::stoull(match[4]);
        }
    }
    return spans;
}

class OpenCl : public Shell {
protected:
    void SetUp() override {
        if (sh("opencl").status != 0) {
            GTEST_SKIP() << "there is no OpenCL with a CPU device, such as PoCL";
        }
    }

    Analysed run(const std::string& way, const std::string& options = "") const {
        return record("POCL_MAX_PTHREAD_COUNT=4 waitscope record --force -o out " + options +
                      " -- opencl " + way);
    }

    // Returns the number of pieces of work.
    size_t expect_work_between_launch_and_wait() const {
        const std::vector<TaggedSpan> spans = spans_in(
            sh("otf2-print -L 0 out/traces.otf2; otf2-print -L 4294967296 out/traces.otf2").out);
        size_t pieces = 0;
        for (const TaggedSpan& work : spans) {
            const auto launch = std::find_if(
                spans.begin(), spans.end(),
                [&](const TaggedSpan& call) { return !call.is_on_stream && call.id == work.id; });
            const auto wait = std::find_if(launch, spans.end(), [&](const TaggedSpan& call) {
                return !call.is_on_stream && call.awaits >= work.id;
            });
            if (work.is_on_stream && wait != spans.end()) {
                ++pieces;
                EXPECT_GE(work.enter, launch->enter);
                EXPECT_LE(work.leave, wait->leave);
            }
        }
        return pieces;
    }
};

TEST_F(OpenCl, TheExamplesWaitInMpiIsBlamedOnTheKernel) {
    const Analysed a = record(
        "POCL_CACHE_DIR=$TMPDIR $MPIRUN -n 1 offload &&"
        "POCL_CACHE_DIR=$TMPDIR waitscope record -o out -- $MPIRUN -n 2 offload");
    EXPECT_EQ(first_cause(a), "/relax_stiff_region");
    EXPECT_THAT(a.value("delay_n2n_longterm", 1, "relax_stiff_region"),
                most_of(a.total("mpi_wait_nxn")));
    EXPECT_EQ(a.result.run.devices, 1) << "two ranks share the device's node";
    EXPECT_EQ(expect_work_between_launch_and_wait(), 30);
    EXPECT_EQ(sh("otf2-print -G out/traces.otf2 | grep -c 'ACCELERATOR, Parent: \"OpenCL "
                 "CPU::0\".*Creator: \"MPI Rank'")
                  .out,
              "2\n");
}

TEST_F(OpenCl, AProgramSeesItsQueuesAsItMadeThem) {
    const Outcome plain = sh("opencl properties");
    EXPECT_THAT(plain.out, HasSubstr("properties 0, list 0, profiling -7, bad read -30"));
    EXPECT_EQ(sh("waitscope record -o out -- opencl properties").out, plain.out);
    EXPECT_EQ(valid_archive().total("device_kernel_count"), 4);
}

TEST_F(OpenCl, CopiesHaveTheirBytesAndDirection) {
    for (const char* options : {"", "--stacks off --sample-rate 0 --mmap off"}) {
        const Analysed a = run("copies", options);
        EXPECT_EQ(a.value("bytes_device", 1, "COPY TO DEVICE"), 1000);
        EXPECT_EQ(a.value("bytes_device", 1, "FILL"), 200);
        EXPECT_EQ(a.value("bytes_device", 1, "COPY ON DEVICE"), 64);
        EXPECT_EQ(a.value("bytes_device", 1, "COPY FROM DEVICE"), 30);
        EXPECT_THAT(a.value("opencl_kernel_wait", 0, "clEnqueueReadBufferRect"),
                    about_the_planted_time);
        EXPECT_EQ(expect_work_between_launch_and_wait(), 5);
    }
}

TEST_F(OpenCl, OverlappingWorkGetsLanes) {
    const Analysed a = run("out_of_order");
    EXPECT_THAT(a.by_location("device_kernel_count"), testing::ElementsAre(0, 1, 1));
    EXPECT_GE(a.total("device_kernels"), 0.899);
    EXPECT_THAT(a.total("opencl_kernel_wait"), about_the_planted_time);
}

TEST_F(OpenCl, PlantedWaitsOnTheDeviceAreFound) {
    EXPECT_THAT(run("two_queues").total("device_stream_wait"), about_the_planted_time);
    const Analysed late = run("late_launch");
    EXPECT_THAT(late.total("device_late_launch"), about_the_planted_time);
    EXPECT_THAT(first_cause(late), HasSubstr("guilty_host_work"));
}

TEST_F(OpenCl, NeitherPollsNorShortLivedQueuesFillTheTrace) {
    const Analysed polls = run("polls");
    EXPECT_EQ(polls.total("device_kernel_count"), 1);
    EXPECT_LT(10 * polls.result.run.events, polls.total("visits"));
    const Analysed many = run("many");
    EXPECT_EQ(many.total("device_kernel_count"), 10'000);
    EXPECT_EQ(many.result.profile.locations.size(), 2);
}

TEST_F(OpenCl, WorkSurvivesAKillAndWhatIsUnfinishedIsCounted) {
    EXPECT_EQ(sh("waitscope record -o out -- opencl killed").status, 128 + 9);
    EXPECT_EQ(valid_archive().total("device_kernel_count"), 2);
    EXPECT_THAT(sh("waitscope run --force -o out -- opencl unfinished").err,
                HasSubstr("1 command of OpenCL still unfinished"));
}

TEST_F(OpenCl, IsRecordedWhenLoadedPrivatelyAndNotWhenTurnedOff) {
    EXPECT_EQ(record("waitscope record -o out -- plugin_host "
                     "$BUILD/tests/programs/libopencl_plugin.so copies")
                  .total("device_copy_count"),
              4);
    EXPECT_THAT(sh("waitscope record --devices off -o off -- opencl copies").err,
                HasSubstr("nothing was recorded"));
}

class Cuda : public Shell {
protected:
    void SetUp() override {
        if (!has("scripted_cuda")) {
            GTEST_SKIP() << "no CUDA toolkit with CUPTI was found";
        }
    }

    Outcome run_example() const {
        return sh(fmt::format(
            "L=$(dirname {0})/../lib; {0} -L $L -o streams $SOURCE/examples/streams.cu && "
            "waitscope record -o out -- ./streams",
            NVCC));
    }
};

TEST_F(Cuda, RecordsTellWhatWaitedForWhat) {
    const Analysed a = record("waitscope record -o out -- scripted_cuda streams");
    EXPECT_NEAR(
        a.value("device_kernels", 1) + a.value("device_kernels", 2) + a.value("device_kernels", 3),
        0.61, 1e-3);
    EXPECT_THAT(a.value("device_stream_wait", 2), about_the_planted_time);
    EXPECT_THAT(a.inclusive("cuda_kernel_wait", 0, "/step/"),
                testing::AllOf(testing::Gt(0.4), testing::Lt(0.72)));
    EXPECT_EQ(first_cause(a), "/slow(float*)");
    EXPECT_EQ(a.inclusive("visits", 0, "cuInside"), 0);
}

TEST_F(Cuda, AGraphsNodesShareTheirLaunchAndPollsAreMerged) {
    const Analysed a = record("waitscope record -o out -- scripted_cuda graph");
    EXPECT_EQ(a.total("device_kernel_count"), 2);
    EXPECT_EQ(a.total("bytes_device"), 100 + 4096);
    EXPECT_THAT(a.value("cuda_copy_wait", 0, "cudaMemcpy"), about_the_planted_time);
    EXPECT_EQ(a.value("visits", 0, "cudaStreamQuery"), 10'000);
    EXPECT_LT(a.result.run.events, 5000);
    EXPECT_EQ(sh("otf2-print out/traces.otf2 | grep -c '\"stack_id\" <[0-9]*>; UINT64; 1)'").out,
              "4\n");
}

TEST_F(Cuda, WorkThatIsLaunchedInAPauseIsLeftOut) {
    EXPECT_EQ(
        record("waitscope record -o out -- scripted_cuda pauses").total("device_kernel_count"), 2);
}

TEST_F(Cuda, DevicesAreToldApartThoughEachRankCallsItsOwn0) {
    const Analysed a = record(
        "waitscope record -o out -- sh -c "
        "'for gpu in 3 3 GPU-a; do CUDA_VISIBLE_DEVICES=$gpu scripted_cuda graph; done'");
    ASSERT_EQ(a.result.run.devices, 2);
    EXPECT_EQ(a.result.profile.devices.front().title(), "NVIDIA GPU 3");
}

TEST_F(Cuda, LossesAreCountedAndAKillLosesOnlyTheLastSecond) {
    EXPECT_THAT(sh("waitscope run -o drops -- scripted_cuda drops").err,
                HasSubstr("42 records of devices' work dropped"));
    const Outcome taken = sh("waitscope run -o taken -- scripted_cuda taken");
    EXPECT_EQ(taken.status, 0);
    EXPECT_THAT(taken.err, HasSubstr("CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED"));
    EXPECT_EQ(sh("waitscope record -o out -- scripted_cuda killed").status, 128 + 9);
    EXPECT_EQ(valid_archive().total("device_kernel_count"), 2);
}

TEST_F(Cuda, AKernelThatHangsTakesFewFinishedOnesWithIt) {
    EXPECT_EQ(sh("waitscope record -o out -- scripted_cuda hangs").status, 128 + 9);
    EXPECT_GT(valid_archive().total("device_kernel_count"), 1000 - 32);
}

TEST_F(Cuda, WorkIsCollectedBeforeAResetAndAtAnImmediateExit) {
    for (const std::string way : {"resets", "exits_at_once"}) {
        EXPECT_EQ(record("waitscope record --force -o out -- scripted_cuda " + way)
                      .total("device_kernel_count"),
                  2)
            << way;
    }
}

TEST_F(Cuda, NcclsThreadsAndTrivialCallsAreLeftOut) {
    const Analysed a = record("waitscope record -o out -- scripted_cuda clutters");
    EXPECT_EQ(a.result.run.threads, 1);
    EXPECT_EQ(a.inclusive("visits", 0, "cudaGetDevice"), 0);
}

TEST_F(Cuda, CuptiIsChosenByTheDriversVersion) {
    const std::string driver =
        "LD_PRELOAD=$BUILD/tests/programs/libstand_in_driver.so DRIVER_VERSION=";
    EXPECT_THAT(sh(driver + "11080 waitscope run -o out -- real_cupti").err,
                HasSubstr("the driver is for CUDA 11"));
    const Outcome loads =
        sh(driver + "12040 LD_DEBUG=files waitscope record -o loads -- real_cupti");
    EXPECT_THAT(loads.err, HasSubstr("libcupti.so.12 [0];  dynamically loaded"));
    EXPECT_THAT(loads.err,
                testing::Not(testing::ContainsRegex("calling init: [^\n]*libcupti.so.13")));
}

TEST_F(Cuda, TheRealCuptiHarmsNothingWithOrWithoutADriver) {
    const Outcome outcome = sh("waitscope record -o out -- real_cupti");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "1\n");
    EXPECT_THAT(
        sh("LD_DEBUG=files waitscope record -o loads -- real_cupti 2>&1 | grep 'calling init'").out,
        HasSubstr("libcupti.so"));
}

TEST_F(Cuda, TheExampleRunsUnharmedAndOnAGpuItsKernelIsBlamed) {
    if (!has(NVCC)) {
        GTEST_SKIP() << "nvcc was not found";
    }
    const Outcome recorded = run_example();
    const Outcome plain = sh("./streams");
    EXPECT_EQ(recorded.status, plain.status) << recorded.err;
    EXPECT_EQ(recorded.out, plain.out);
    const Analysed a = valid_archive();
    EXPECT_EQ(a.value("visits", 0, "set-up"), 1);
    if (plain.status != 0) {
        GTEST_SKIP() << "it ran unharmed, and the rest needs a GPU: " << plain.out;
    }
    EXPECT_EQ(a.total("device_kernel_count"), 20);
    EXPECT_THAT(first_cause(a), HasSubstr("slow_produce"));
    EXPECT_GT(a.total("device_stream_wait"), 0.5 * a.total("device_kernels"));
    EXPECT_GT(a.total("cuda_kernel_wait"), 0.5 * a.total("device_kernels"));
}

TEST_F(Cuda, TheKitIsSmallAndOnAGpuItsChecksHold) {
    if (!has(NVCC)) {
        GTEST_SKIP() << "nvcc was not found";
    }
    const Outcome assembled = sh("$SOURCE/tools/gpu_kit/assemble $BUILD 'the kit'");
    ASSERT_EQ(assembled.status, 0) << assembled.err;
    EXPECT_LT(std::stoi(sh("du -sm 'the kit'").out), 57);  // That is 60 MB.
    const Outcome checked = sh("PATH=/usr/bin:/bin 'the kit/check'");
    if (checked.status == 77) {
        GTEST_SKIP() << "its waitscope starts, and the rest needs a GPU: " << checked.out;
    }
    EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
}

TEST_F(Shell, ImportWritesAnArchiveAndAnalyzeLeavesNothing) {
    write_file(folder / "t.json",
               R"([{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":1,"dur":2.5}])");
    EXPECT_THAT(sh("waitscope import t.json -o out").out, HasSubstr("1 kernel in 0.000002500 s"));
    EXPECT_EQ(valid_archive().total("device_kernel_count"), 1);
    expect_refusal("waitscope import t.json -o out", 1, "--force");
    expect_refusal("echo '[{' >bad.json; waitscope import bad.json -o out --force", 1,
                   "bad.json is truncated");
    expect_refusal("waitscope import bad.json -o new", 1, "bad.json is truncated");
    expect_refusal("waitscope import t.json", 2, "--output is required");
    EXPECT_EQ(sh("waitscope analyze t.json --json - 2>&1 | grep -c '\"stream\"'; ls -A . out "
                 "$TMPDIR | grep -c 'waitscope-.\\{6\\}$\\|new'")
                  .out,
              "1\n0\n");
    EXPECT_EQ(valid_archive().total("device_kernel_count"), 1);
}

}  // namespace
}  // namespace waitscope::test
