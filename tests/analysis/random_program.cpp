#include "analysis/random_program.h"

#include <algorithm>
#include <random>

namespace waitscope::test {
namespace {

using namespace trace;

class Simulation {
public:
    Simulation(TestTrace& trace, uint32_t ranks, uint64_t seed, const ClockError& clock)
        : trace_(trace), random_(seed), clock_(clock), now_(ranks, 100'000'000) {}

    void run_without_tests(int steps, uint64_t slowdown) {
        slowdown_ = slowdown;
        has_tests_ = false;
        run(steps);
    }

    void run(int steps) {
        for (uint32_t rank = 0; rank < now_.size(); ++rank) {
            trace_[rank].enter(shown(rank, now_[rank]), "main");
            call(rank, "MPI_Init", now_[rank] + 1000);
        }
        for (int step = 0; step < steps; ++step) {
            const auto from = static_cast<uint32_t>(random_() % now_.size());
            const auto to =
                static_cast<uint32_t>((from + 1 + random_() % (now_.size() - 1)) % now_.size());
            work(from);
            work(to);
            if (random_() % 4 == 0) {
                collective(from);
            } else {
                message(from, to);
            }
        }
        const uint64_t end = latest() + latency();
        for (uint32_t rank = 0; rank < now_.size(); ++rank) {
            call(rank, "MPI_Finalize", end);
            trace_[rank].leave(shown(rank, end), "main");
        }
    }

private:
    uint64_t shown(uint32_t rank, uint64_t time) const {
        return clock_ ? clock_(rank, time) : time;
    }
    uint64_t latency() { return 1000 + random_() % 2000; }
    uint64_t latest() const { return *std::max_element(now_.begin(), now_.end()); }

    template <class... Events>
    void call(uint32_t rank, const std::string& name, uint64_t until, const Events&... events) {
        trace_[rank].call(name, shown(rank, now_[rank]), shown(rank, until), events...);
        now_[rank] = until + 100;
    }

    void work(uint32_t rank) {
        const std::string name = "work " + std::to_string(random_() % 80);
        call(rank, name, now_[rank] + random_() % 2'000'000 * (rank % 2 == 1 ? slowdown_ : 1));
    }

    void message(uint32_t from, uint32_t to) {
        const uint64_t style = random_() % 5;
        const uint64_t arrived = std::max(now_[from], now_[to]) + latency();
        call(from, style == 0 ? "MPI_Ssend" : "MPI_Send", style == 0 ? arrived : now_[from] + 500,
             MpiSend{to, world, 0, 8});
        if (style <= 1) {
            call(to, "MPI_Recv", arrived, MpiRecv{from, world, 0, 8});
        } else if (style == 2) {
            call(to, "MPI_Probe", arrived);
            call(to, "MPI_Recv", now_[to] + 100, MpiRecv{from, world, 0, 8});
        } else {
            call(to, "MPI_Irecv", now_[to] + 100, MpiIrecvRequest{1});
            const bool tests = style == 3 && has_tests_;
            while (tests && now_[to] < arrived) {
                call(to, "MPI_Test", now_[to] + 50'000);
            }
            call(to, tests ? "MPI_Test" : "MPI_Waitall", std::max(arrived, now_[to]),
                 arrival(from, 1));
        }
    }

    void collective(uint32_t root) {
        const std::pair<CollectiveOp, const char*> kinds[] = {
            {CollectiveOp::Barrier, "MPI_Barrier"},     {CollectiveOp::Allreduce, "MPI_Allreduce"},
            {CollectiveOp::Alltoallv, "MPI_Alltoallv"}, {CollectiveOp::Bcast, "MPI_Bcast"},
            {CollectiveOp::Reduce, "MPI_Reduce"},       {CollectiveOp::Scan, "MPI_Scan"}};
        const auto [op, name] = kinds[random_() % std::size(kinds)];
        const std::vector<uint64_t> entered = now_;
        const uint64_t last = latest();
        for (uint32_t rank = 0; rank < now_.size(); ++rank) {
            uint64_t needed = op == CollectiveOp::Reduce && rank != root ? 0 : last;
            needed = op == CollectiveOp::Bcast ? entered[root] : needed;
            if (op == CollectiveOp::Scan) {
                needed = *std::max_element(entered.begin(), entered.begin() + rank + 1);
            }
            call(rank, name, std::max(needed, entered[rank]) + latency(), MpiCollectiveBegin{},
                 MpiCollectiveEnd{op, world, root,
                                  op == CollectiveOp::Bcast && rank != root ? 0U : 8U,
                                  op == CollectiveOp::Reduce && rank != root ? 0U : 8U});
        }
    }

    TestTrace& trace_;
    std::mt19937_64 random_;
    const ClockError& clock_;
    std::vector<uint64_t> now_;
    uint64_t slowdown_ = 1;
    bool has_tests_ = true;
};

}  // namespace

void write_random_program(TestTrace& trace, uint32_t ranks, uint64_t seed, int steps,
                          const ClockError& clock) {
    Simulation(trace, ranks, seed, clock).run(steps);
}

void write_random_program(TestTrace& trace, uint32_t ranks, uint64_t seed, int steps,
                          uint64_t slowdown) {
    const ClockError exact;
    Simulation(trace, ranks, seed, exact).run_without_tests(steps, slowdown);
}

}  // namespace waitscope::test
