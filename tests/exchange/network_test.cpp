#include "exchange/network.h"

#include <gmock/gmock.h>

#include <atomic>
#include <numeric>

#include "base/error.h"
#include "exchange/in_process.h"

namespace waitscope::test {
namespace {

using exchange::Batch;
using exchange::Exchange;

constexpr size_t round_bytes = 1000;

// Threads in place of MPI's ranks. It fails the test if a round is too large.
class ThreadTransport final : public exchange::Transport {
public:
    explicit ThreadTransport(Exchange& threads) : threads_(threads) {}

    uint32_t self() const override { return threads_.self(); }
    uint32_t size() const override { return threads_.size(); }
    void abort() override { std::abort(); }

    void swap_evenly(const void* outgoing, void* incoming, int bytes_for_each) override {
        std::vector<Batch> batches(size());
        for (size_t rank = 0; rank < size(); ++rank) {
            batches[rank].append(static_cast<const char*>(outgoing) + rank * bytes_for_each,
                                 bytes_for_each);
        }
        auto* next = static_cast<std::byte*>(incoming);
        for (const Batch& batch : threads_.all_to_all(std::move(batches))) {
            next = std::copy(batch.bytes().begin(), batch.bytes().end(), next);
        }
    }

    void swap(const Parts& outgoing, Parts& incoming) override {
        EXPECT_LE(std::accumulate(outgoing.sizes.begin(), outgoing.sizes.end(), 0), round_bytes);
        std::vector<Batch> batches(size());
        for (size_t rank = 0; rank < size(); ++rank) {
            batches[rank].append(&outgoing.bytes[outgoing.offsets[rank]], outgoing.sizes[rank]);
        }
        batches = threads_.all_to_all(std::move(batches));
        for (size_t rank = 0; rank < size(); ++rank) {
            const std::span<const std::byte> bytes = batches[rank].bytes();
            ASSERT_EQ(bytes.size(), incoming.sizes[rank]);
            std::copy(bytes.begin(), bytes.end(), &incoming.bytes[incoming.offsets[rank]]);
        }
    }

private:
    Exchange& threads_;
};

// What each rank has come out with: "well", "not well", or its error.
std::vector<std::string> run_ranks(uint32_t ranks, const std::function<void(Exchange&)>& work) {
    std::vector<std::string> outcomes(ranks);
    exchange::run_in_process(ranks, [&](Exchange& threads) {
        ThreadTransport transport(threads);
        try {
            const bool went_well = run_on_network(transport, work, round_bytes);
            outcomes[threads.self()] = went_well ? "well" : "not well";
        } catch (const Error& error) {
            outcomes[threads.self()] = error.what();
        }
    });
    return outcomes;
}

std::string letter(size_t from, size_t to, size_t length) {
    std::string text(length * ((from + to) % 3), '\0');
    std::iota(text.begin(), text.end(), static_cast<char>(7 * from + to));
    return text;
}

void swap_letters(Exchange& network, size_t length) {
    std::vector<Batch> batches(network.size());
    for (size_t to = 0; to < network.size(); ++to) {
        batches[to].put_list(letter(network.self(), to, length));
    }
    batches = network.all_to_all(std::move(batches));
    for (size_t from = 0; from < network.size(); ++from) {
        EXPECT_EQ(batches[from].take_list<std::string>(), letter(from, network.self(), length));
        EXPECT_TRUE(batches[from].exhausted());
    }
}

TEST(Network, CarriesBatchesOfAnySizeInBoundedRounds) {
    const auto work = [](Exchange& network) {
        for (const size_t length : {0, 1, 115, 116, 231, 232, 431, 432, 20'000}) {
            swap_letters(network, length);
        }
    };
    EXPECT_THAT(run_ranks(5, work), testing::Each("well"));
}

TEST(Network, BroadcastsAndSumsOnAnyNumberOfRanks) {
    const auto work = [](Exchange& network) {
        const auto ranks = static_cast<int>(network.size());
        EXPECT_EQ(network.broadcast(std::vector<uint32_t>(network.self() + 300, network.self())),
                  std::vector<uint32_t>(300, 0));
        EXPECT_EQ(network.sum_each(std::vector{1, 2, 3}),
                  (std::vector{ranks, 2 * ranks, 3 * ranks}));
    };
    for (const uint32_t ranks : {1, 2, 3, 7, 8}) {
        EXPECT_THAT(run_ranks(ranks, work), testing::Each("well"));
    }
}

TEST(Network, AnErrorAtAnyPointEndsAllRanksAndOnlyTheFirstTellsIt) {
    for (const int failing_step : {0, 1, 2}) {
        const auto work = [&](Exchange& network) {
            for (int step = 0; step <= 2; ++step) {
                if (step == failing_step && network.self() >= 2) {
                    throw Error("no " + std::to_string(network.self()));
                }
                if (step < 2) {
                    swap_letters(network, 3000);
                }
            }
        };
        EXPECT_THAT(run_ranks(4, work),
                    testing::ElementsAre("on rank 2: no 2", "not well", "not well", "not well"));
    }
}

}  // namespace
}  // namespace waitscope::test
