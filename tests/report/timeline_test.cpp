// What the page's timeline is made from. web/tests look at the page itself.

#include <gmock/gmock.h>

#include <random>

#include "analysis/analyze.h"
#include "report/timeline/instances.h"
#include "report/timeline/pyramid.h"
#include "support/test_trace.h"

namespace waitscope::test {
namespace {

using report::Span;

std::vector<Span> random_track(size_t count) {
    std::mt19937 random(7);
    std::vector<Span> spans;
    for (int64_t time = 0; spans.size() < count; time = spans.back().end) {
        const int64_t start = time + static_cast<int64_t>(random() % 20);
        const auto length = static_cast<int64_t>(1 + random() % (random() % 100 == 0 ? 5000 : 30));
        spans.push_back({start, start + length, static_cast<uint32_t>(random()) & 3U, 0, 1});
    }
    return spans;
}

double filled_time(const std::vector<Span>& spans) {
    double sum = 0;
    for (const Span& span : spans) {
        sum += static_cast<double>(span.length()) * span.level;
    }
    return sum;
}

std::vector<int64_t> starts_of_singles(const std::vector<Span>& spans, int64_t shortest) {
    std::vector<int64_t> starts;
    for (const Span& span : spans) {
        if (span.is_block == 0 && span.length() >= shortest) {
            starts.push_back(span.start);
        }
    }
    return starts;
}

class IndexedTrack : public testing::TestWithParam<size_t> {
protected:
    void SetUp() override {
        for (const Span& span : spans_) {
            pyramid_.add(span);
        }
        pyramid_.finish();
    }

    store::Store store_;
    const std::vector<Span> spans_ = random_track(GetParam());
    report::Pyramid pyramid_{store_};
};

TEST_P(IndexedTrack, KeepsItsTimeAndItsLongSpansAtAnyResolution) {
    for (const int64_t resolution : {1, 40, 1000, 100'000}) {
        const std::vector<Span> seen = pyramid_.window(0, spans_.back().end, resolution).spans();
        EXPECT_NEAR(filled_time(seen) / filled_time(spans_), 1, 1e-5);
        EXPECT_EQ(starts_of_singles(seen, resolution), starts_of_singles(spans_, resolution));
        EXPECT_LE(std::ssize(seen), 2 + 2 * spans_.back().end / resolution);
    }
}

TEST_P(IndexedTrack, FindsEachSpanByItsTime) {
    for (const Span& span : spans_) {
        EXPECT_THAT(starts_of_singles(pyramid_.window(span.start, span.start, 1).spans(), 0),
                    testing::Contains(span.start));
    }
}

INSTANTIATE_TEST_SUITE_P(Sizes, IndexedTrack, testing::Values(1, 8, 9, 64, 2048, 20'001));

// Rank 2 waits in one place: once for long because of rank 1, and often because of rank 0.
TEST(WorstWaits, AreThoseOfTheFindingsOwnCause) {
    TestTrace t(3, 1, Hosts::One, 1'000'000'000);
    uint64_t time = 0;
    for (const uint64_t work : {10, 12, 30, 11, 10}) {
        const uint32_t sender = work == 30 ? 1 : 0;
        t[sender]
            .call(work == 30 ? "rare" : "usual", time, time + work)
            .send(time + work, time + work, 2);
        t[2].recv(time, time + work, sender);
        time += work;
    }
    const otf2::ArchiveReader archive(t.close().anchor);
    const analysis::Analysis analysis(archive, {.keeps_timeline = true});
    std::vector<std::vector<int64_t>> lengths(analysis.result().findings.size());
    for (const report::WorstWait& worst : report::find_worst_waits(formats::Scene(analysis))) {
        lengths.at(worst.finding).push_back(worst.wait.end - worst.wait.start);
    }
    EXPECT_EQ(lengths, (std::vector<std::vector<int64_t>>{{12, 11, 10}, {30}}));
}

}  // namespace
}  // namespace waitscope::test
