#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "base/error.h"
#include "store/sort.h"
#include "support/scratch.h"

namespace waitscope::test {
namespace {

struct KeyedRow {
    uint32_t key;
    uint32_t number;

    bool operator==(const KeyedRow&) const = default;
};

// The parameter is how many bytes the store may keep in memory.
class Columns : public testing::TestWithParam<uint64_t> {
protected:
    const Scratch scratch;
    store::Store store{{.in_memory = GetParam(), .mapped = 1 << 20, .folder = scratch.path()}};
};

TEST_P(Columns, KeepTheirRowsAndLeaveNoFile) {
    std::vector<uint64_t> expected(300'000);
    std::iota(expected.begin(), expected.end(), 7);
    store::Column<uint64_t> one_by_one(store);
    store::Column<uint64_t> at_once(store);
    for (const uint64_t value : expected) {
        one_by_one.push_back(value);
    }
    at_once.append(one_by_one);
    one_by_one.shrink_to_fit();
    EXPECT_TRUE(std::ranges::equal(one_by_one, expected));
    EXPECT_TRUE(std::ranges::equal(at_once, expected));
    EXPECT_EQ(store.spilled_bytes() > 0, GetParam() != UINT64_MAX);
    EXPECT_THAT(entries_of(scratch.path()), testing::IsEmpty());
}

TEST_P(Columns, AreSortedStably) {
    const auto by_key = [](const KeyedRow& a, const KeyedRow& b) { return a.key < b.key; };
    std::mt19937 random(1);
    for (const uint32_t size : {0U, 1U, 100U, 1'200'000U}) {
        std::vector<KeyedRow> expected;
        store::Column<KeyedRow> rows(store);
        for (uint32_t number = 0; number < size; ++number) {
            expected.push_back({static_cast<uint32_t>(random() % 1000), number});
            rows.push_back(expected.back());
        }
        std::ranges::stable_sort(expected, by_key);
        store::sort(rows, by_key);
        EXPECT_TRUE(std::ranges::equal(rows, expected)) << size;
    }
}

INSTANTIATE_TEST_SUITE_P(Budgets, Columns, testing::Values(0, store::huge_page, UINT64_MAX));

TEST(Store, ReusesTheRoomOfColumnsThatAreGone) {
    store::Store store({.in_memory = 0});
    for (int round = 0; round < 50; ++round) {
        store::Column<uint64_t>(store).grow_to(100'000);
    }
    EXPECT_LE(store.spilled_bytes(), 2 << 20);
}

TEST(Store, NamesAFolderThatItCannotUse) {
    store::Store store({.in_memory = 0, .folder = "/no/such/folder"});
    EXPECT_THAT([&] { store::Column<int>(store).push_back(1); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("/no/such/folder")));
}

}  // namespace
}  // namespace waitscope::test
