// Writes the traces that web/tests look at, into the folder that is its argument.

#include "otf2/conventions.h"
#include "support/test_trace.h"

namespace waitscope::test {
namespace {

void save(TestTrace& trace, const Path& to) {
    std::filesystem::copy(trace.close().anchor.parent_path(), to,
                          std::filesystem::copy_options::recursive);
}

// Rank 2 waits for rank 1, which waits for rank 0, which works.
void write_chain(const Path& to) {
    const std::string hostile = "</script><img src=x onerror=document.title=1>";
    const std::string lengthy =
        "Solver<double, std::allocator<double>, Layout::RowMajor>::step(Grid const&, int)";
    TestTrace t(3);
    t[0].enter(0, "main").enter(0, lengthy).call(hostile, 2, 50).leave(50, lengthy);
    t[0].send(50, 51, 1, 0, 4096).leave(52, "main");
    t[1].enter(0, "main").enter(0, lengthy).call(hostile, 2, 10).leave(10, lengthy);
    t[1].recv(10, 51, 0).send(51, 52, 2).leave(52, "main");
    t[2].enter(0, "main").call(lengthy, 0, 5).recv(5, 52, 1).leave(52, "main");
    save(t, to);
}

// Too many calls for the file: a step has 50 of a microsecond. In step 20, rank 150 is slow.
void write_crowd(const Path& to) {
    constexpr uint32_t ranks = 200;
    TestTrace t(ranks, 1, Hosts::OnePerRank, 1'000'000'000);
    for (uint32_t rank = 0; rank < ranks; ++rank) {
        uint64_t time = 0;
        t[rank].enter(time, "main");
        for (int step = 0; step < 60; ++step) {
            for (int call = 0; call < 50; ++call, time += 1000) {
                t[rank].call(call % 2 == 0 ? "even" : "odd", time, time + 1000);
            }
            const uint64_t delay = step == 20 ? 100'000 : 0;
            if (rank == 150 && delay > 0) {
                t[rank].call("checkpoint", time, time + delay);
            }
            t[rank].barrier(rank == 150 ? time + delay : time, time + delay + 1000);
            time += delay + 1000;
        }
        t[rank].leave(time, "main");
    }
    save(t, to);
}

// Short calls take longest together, but none of them as long as `once`.
void write_blend(const Path& to) {
    TestTrace t(2, 1, Hosts::OnePerRank, 1'000'000);
    uint64_t time = 0;
    for (; time < 600'000; time += 20) {
        t[0].call("a", time, time + 8)
            .call("b", time + 8, time + 14)
            .call("c", time + 14, time + 20);
    }
    t[0].call("once", time, 1'000'000).send(1'000'000, 1'000'001, 1);
    t[1].recv(0, 1'000'001, 0);
    save(t, to);
}

void write_recursion(const Path& to) {
    constexpr uint64_t depth = 6000;
    TestTrace t(1);
    for (uint64_t time = 0; time < depth; ++time) {
        t[0].enter(time, time + 1 < depth ? "descend" : "bottom");
    }
    for (uint64_t time = depth; time < 2 * depth; ++time) {
        t[0].leave(time, time > depth ? "descend" : "bottom");
    }
    save(t, to);
}

// Rank 0 starts long before rank 1, and is later late from work that is in no region.
void write_bare(const Path& to) {
    TestTrace t(2);
    t[0].call("MPI_Init", 0, 100).send(130, 131, 1);
    t[1].call("MPI_Init", 90, 100).recv(110, 131, 0);
    save(t, to);
}

void write_deadlock(const Path& to) {
    TestTrace t(2);
    for (uint32_t rank = 0; rank < 2; ++rank) {
        t[rank].enter(0, "main").enter(5, "MPI_Ssend");
        t[rank].at(5, trace::MpiSend{1 - rank, world, 0, 8});
    }
    save(t, to);
}

// Twelve steps with two causes, both waited for in the same call. Step 7 is the longest.
void write_steps(const Path& to) {
    TestTrace t(4, 1, Hosts::One, 1000);
    for (uint32_t rank = 0; rank < 4; ++rank) {
        uint64_t time = 1000;
        const auto work = [&](const char* function, uint32_t slow_rank, uint64_t longest) {
            const uint64_t done = time + (rank == slow_rank ? longest : 100);
            t[rank].call(function, time, done).barrier(done, time + longest + 1);
            time += longest + 1;
        };
        t[rank].enter(0, "main").call("MPI_Init", 0, time);
        for (int step = 0; step < 12; ++step) {
            work("assemble", 0, step == 7 ? 700 : 500);
            work("smooth", 2, 200);
        }
        t[rank].call("MPI_Finalize", time, time + 1).leave(time + 1, "main");
    }
    save(t, to);
}

void write_healthy(const Path& to) {
    TestTrace t(2, 1, Hosts::One, 1000);
    for (uint32_t rank = 0; rank < 2; ++rank) {
        for (uint64_t time = 0; time < 5000; time += 1000) {
            t[rank].call("solve", time, time + 999).barrier(time + 999, time + 1000);
        }
    }
    save(t, to);
}

// Only the second MPI_Send waits. Most names have an N and an e, as a search for Neighbor has on
// its way.
void write_namesakes(const Path& to) {
    TestTrace t(2);
    t[0].enter(0, "main").enter(0, "setup").send(0, 1, 1).leave(1, "setup");
    t[0].enter(1, "run").enter(1, "Neighbor::build").call("NPair::bin_neighbours", 1, 8);
    t[0].leave(8, "Neighbor::build").enter(8, "exchange").send(8, 30, 1, 1, 1 << 20);
    t[0].leave(30, "exchange").leave(30, "run").leave(30, "main");
    t[1].enter(0, "main").recv(0, 1, 0).call("output", 1, 29).recv(29, 30, 0, 1).leave(30, "main");
    save(t, to);
}

// Each rank waits for the one before it.
void write_relay(const Path& to) {
    constexpr uint32_t ranks = 16;
    TestTrace t(ranks);
    t[0].call("work", 0, 100).send(100, 101, 1);
    for (uint32_t rank = 1; rank < ranks; ++rank) {
        t[rank].recv(0, 100 + rank, rank - 1);
        if (rank + 1 < ranks) {
            t[rank].send(100 + rank, 101 + rank, rank + 1);
        }
    }
    save(t, to);
}

// Too many waits for the file.
void write_chatter(const Path& to) {
    TestTrace t(2, 1, Hosts::One, 1'000'000);
    for (uint64_t time = 0; time < 1'500'000; time += 10) {
        t[0].call("work", time, time + 8).send(time + 8, time + 9, 1);
        t[1].recv(time, time + 9, 0);
    }
    save(t, to);
}

// Rank 0 scatters 24 MiB to each of 512 ranks. Then rank 77 waits for rank 301.
void write_scatter(const Path& to) {
    constexpr uint32_t ranks = 512;
    constexpr uint64_t piece = uint64_t{24} << 20;
    TestTrace t(ranks);
    for (uint32_t rank = 0; rank < ranks; ++rank) {
        t[rank].collective("MPI_Scatter", 0, 1,
                           {CollectiveOp::Scatter, world, 0, rank == 0 ? ranks * piece : 0, piece});
    }
    t[301].call("work", 1, 41).send(41, 42, 77, 0, 2 * piece);
    t[77].recv(1, 42, 301);
    save(t, to);
}

// 48 ranks of three threads. The second thread of rank 21 works longest.
void write_teams(const Path& to) {
    TestTrace t(48, 3);
    for (uint32_t rank = 0; rank < 48; ++rank) {
        for (uint32_t thread = 0; thread < 3; ++thread) {
            t.thread(rank, thread).call("work", 0, rank == 21 && thread == 1 ? 9 : 2);
        }
    }
    save(t, to);
}

// One launch starts two kernels. Both counters are last read after 20 of the 100 seconds.
void write_device(const Path& to) {
    using namespace trace;
    TestTrace t(1);
    otf2::define_conventions(t.definitions());
    const Attribute launch[] = {otf2::number_attribute(attribute_ref::stack_id, 1)};
    const Counter counters[] = {{"heat", "K", Counter::Mode::Level, 1},
                                {"flops", "", Counter::Mode::Increment, 1}};
    const MetricRef metric = t.definitions().add_counters(counters);
    const auto read = [&](uint64_t time, uint64_t value) {
        const TypedValue values[] = {{ValueType::Uint64, value}, {ValueType::Uint64, value}};
        t[0].at(time, Metric{metric, values});
    };
    t[0].enter(0, "main");
    read(0, 100);
    read(20, 300);
    t[0].at(20, Enter{t.region("cudaGraphLaunch")}, launch).leave(30, "cudaGraphLaunch");
    t[0].leave(100, "main");
    Lane& stream = t.stream(0, 0);
    stream.at(40, Enter{t.region("first")}, launch).leave(60, "first");
    stream.at(60, Enter{t.region("second")}, launch).leave(90, "second");
    save(t, to);
}

}  // namespace
}  // namespace waitscope::test

int main(int argc, char** argv) {
    try {
        const waitscope::Path folder = argc == 2 ? argv[1] : ".";
        waitscope::test::write_chain(folder / "chain");
        waitscope::test::write_crowd(folder / "crowd");
        waitscope::test::write_blend(folder / "blend");
        waitscope::test::write_recursion(folder / "recursion");
        waitscope::test::write_bare(folder / "bare");
        waitscope::test::write_deadlock(folder / "deadlock");
        waitscope::test::write_steps(folder / "steps");
        waitscope::test::write_healthy(folder / "healthy");
        waitscope::test::write_namesakes(folder / "namesakes");
        waitscope::test::write_relay(folder / "relay");
        waitscope::test::write_chatter(folder / "chatter");
        waitscope::test::write_scatter(folder / "scatter");
        waitscope::test::write_teams(folder / "teams");
        waitscope::test::write_device(folder / "device");
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "write_traces: %s\n", error.what());
        return 1;
    }
}
