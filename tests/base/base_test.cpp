#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>

#include "base/error.h"
#include "base/flat_map.h"
#include "base/spilling_sorter.h"
#include "base/text.h"
#include "exchange/in_process.h"
#include "support/scratch.h"

namespace waitscope::test {
namespace {

TEST(FlatMap, BehavesLikeAMapUnderRandomInsertionAndRemoval) {
    std::mt19937_64 random(1);
    FlatMap<uint64_t, uint64_t> flat;
    std::map<uint64_t, uint64_t> reference;
    for (int step = 0; step < 50000; ++step) {
        const uint64_t key = (random() % 300) << (step % 2 == 0 ? 0 : 40);
        if (random() % 2 == 0) {
            flat[key] = reference[key] = random();
        } else {
            ASSERT_EQ(flat.take(key).has_value(), reference.erase(key) == 1);
        }
        ASSERT_EQ(flat.size(), reference.size());
    }
    for (const auto& [key, value] : reference) {
        ASSERT_NE(flat.find(key), nullptr);
        EXPECT_EQ(*flat.find(key), value);
    }
}

TEST(Text, RanksBecomeRanges) {
    EXPECT_EQ(rank_ranges(std::vector<uint32_t>{3}), "rank 3");
    EXPECT_EQ(rank_ranges(std::vector<uint32_t>{0, 1, 2, 5, 7, 8}), "ranks 0-2, 5, 7-8");
    EXPECT_EQ(rank_ranges(std::vector<uint32_t>{0, 2, 4, 6, 8, 9}), "ranks 0, 2, 4, 6 and 2 more");
}

TEST(Text, ControlCharactersAndBadUtf8AreSpelledOut) {
    EXPECT_EQ(printable("a\033[2J\n\xff\xc2\x9b\xed\xa0\x80 größe"),
              "a\\x1b[2J\\x0a\\xff\\xc2\\x9b\\xed\\xa0\\x80 größe");
}

TEST(OutputFile, LeavesTheOldContentUnlessCommitted) {
    const Scratch scratch;
    write_file(scratch / "out", "old");
    OutputFile(scratch / "out").write("half");
    EXPECT_EQ(read_file(scratch / "out"), "old");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);

    OutputFile out(scratch / "out");
    out.write("new");
    out.commit();
    EXPECT_EQ(read_file(scratch / "out"), "new");
}

TEST(Exchange, JoinsValuesInOrderOfPartition) {
    exchange::run_in_process(4, [](exchange::Exchange& exchange) {
        for (uint32_t round = 0; round < 100; ++round) {
            EXPECT_EQ(exchange.join(std::vector{round + exchange.self()}),
                      (std::vector{round, round + 1, round + 2, round + 3}));
        }
    });
}

TEST(Exchange, AnErrorInOnePartitionEndsAll) {
    const auto work = [](exchange::Exchange& exchange) {
        if (exchange.self() == 2) {
            throw Error("broken");
        }
        exchange.sum(1);
    };
    EXPECT_THROW(exchange::run_in_process(3, work), Error);
}

TEST(SpillingSorter, SortsStablyBeyondItsMemoryAndLeavesNoFile) {
    struct Item {
        int key;
        int order;
        bool operator<(const Item& other) const { return key < other.key; }
        bool operator==(const Item&) const = default;
    };
    const TemporaryFolder folder;
    SpillingSorter<Item> sorter(folder.path(), 5000 * sizeof(Item));
    std::vector<Item> expected;
    for (int order = 0; order < 23'456; ++order) {
        sorter.add(expected.emplace_back(Item{order * 7919 % 100, order}));
    }
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
    std::stable_sort(expected.begin(), expected.end());
    std::vector<Item> sorted;
    sorter.drain([&](const Item& item) { sorted.push_back(item); });
    EXPECT_TRUE(sorted == expected);
}

TEST(Text, WhatIsSpelledOutReadsBack) {
    for (const std::string text : {"a\tb\xff", "\\x41", "\\\\x", "\\\x01", "\\x", "plain"}) {
        EXPECT_EQ(read_spelling(spelled_out(text)), text);
        EXPECT_EQ(printable(spelled_out(text)), spelled_out(text));
    }
}

}  // namespace
}  // namespace waitscope::test
