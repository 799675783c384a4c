// Writes the traces that web/tests look at, into the folder that is its argument.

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
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "write_traces: %s\n", error.what());
        return 1;
    }
}
