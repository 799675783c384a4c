#include <gmock/gmock.h>

#include "analysis/region_traits.h"
#include "support/test_trace.h"
#include "trace/properties.h"

namespace waitscope::test {
namespace {

using testing::ElementsAre;
using trace::ParameterUnsignedInt;
namespace parameter_ref = trace::parameter_ref;

// Ranks that have only the recorder's calls on pipes and on gloo.
class Wakeups : public testing::Test {
protected:
    void begin(uint32_t ranks, Hosts hosts = Hosts::One) {
        trace_.emplace(ranks, 1, hosts);
        for (const auto& [ref, name] :
             {std::pair(parameter_ref::wakes, trace::parameter::wakes),
              std::pair(parameter_ref::woken_by, trace::parameter::woken_by),
              std::pair(parameter_ref::starts_collective, trace::parameter::starts_collective),
              std::pair(parameter_ref::completes_collective,
                        trace::parameter::completes_collective)}) {
            trace_->definitions().add_parameter(ref, name);
        }
        for (const char* name :
             {"send", "recv", trace::region_name::gloo_start, trace::region_name::gloo_wait}) {
            calls_[name] = trace_->definitions().add_region(
                {name, "", 0, trace::RegionRole::Wrapper, trace::Paradigm::None}, name);
        }
        for (uint32_t rank = 0; rank < ranks; ++rank) {
            (*trace_)[rank].enter(0, "main");
        }
        ranks_ = ranks;
    }

    void work(uint32_t rank, const std::string& name, uint64_t from, uint64_t to) {
        (*trace_)[rank].call(name, from, to);
    }
    void send(uint32_t rank, uint64_t time, uint64_t key) {
        call(rank, "send", time, time, {parameter_ref::wakes, key});
    }
    void recv(uint32_t rank, uint64_t from, uint64_t to, uint64_t key) {
        call(rank, "recv", from, to, {parameter_ref::woken_by, key});
    }
    void start(uint32_t rank, uint64_t time, uint64_t key) {
        call(rank, trace::region_name::gloo_start, time, time,
             {parameter_ref::starts_collective, key});
    }
    void await(uint32_t rank, uint64_t from, uint64_t to, uint64_t key) {
        call(rank, trace::region_name::gloo_wait, from, to,
             {parameter_ref::completes_collective, key});
    }

    Analysed finish(uint64_t time) {
        for (uint32_t rank = 0; rank < ranks_; ++rank) {
            (*trace_)[rank].leave(time, "main");
        }
        return trace_->analyze();
    }

private:
    void call(uint32_t rank, const std::string& name, uint64_t from, uint64_t to,
              ParameterUnsignedInt event) {
        (*trace_)[rank]
            .at(from, trace::Enter{calls_[name]})
            .at(to, event)
            .at(to, trace::Leave{calls_[name]});
    }

    std::optional<TestTrace> trace_;
    std::map<std::string, trace::RegionRef> calls_;
    uint32_t ranks_ = 0;
};

TEST_F(Wakeups, AWaitLastsUntilTheLastSignalWithinIt) {
    begin(3);
    recv(0, 10, 105, 1);
    recv(0, 200, 300, 1);  // Somebody who is not recorded ends this one.
    send(1, 5, 1);
    work(1, "produce", 5, 100);
    send(1, 100, 1);
    send(2, 103, 2);
    send(2, 110, 1);
    const Analysed a = finish(300);
    EXPECT_THAT(a.by_location("wakeup_wait"), ElementsAre(90, 0, 0));
    EXPECT_EQ(a.value("delay_wakeup", 1, "produce"), 90);
    EXPECT_EQ(a.value("blocked", 0), 195);
}

// Otherwise one broken stack would make a service's idle time a wait.
TEST(Services, UnknownCallersAreNotTheUsersCode) {
    const auto authorship = [](const char* name, trace::RegionRole role) {
        return analysis::traits_of({name, "", 0, role, trace::Paradigm::Sampling}).authorship;
    };
    EXPECT_EQ(authorship("(unknown callers)", trace::RegionRole::Artificial),
              analysis::Authorship::Unknown);
    EXPECT_EQ(authorship("solve", trace::RegionRole::Function), analysis::Authorship::User);
}

TEST_F(Wakeups, KeysOfDifferentHostsHaveNothingInCommon) {
    begin(2, Hosts::OnePerRank);
    recv(0, 10, 105, 1);
    send(1, 100, 1);
    EXPECT_EQ(finish(110).total("wakeup_wait"), 0);
}

TEST_F(Wakeups, AWaitIsFollowedThroughThoseThatOnlyWait) {
    begin(4);
    work(3, "produce", 0, 100);
    send(3, 100, 3);
    recv(2, 0, 100, 3);
    send(2, 101, 2);
    recv(1, 0, 101, 2);
    work(1, "convert", 101, 150);
    send(1, 150, 1);
    recv(0, 0, 150, 1);
    const Analysed a = finish(150);
    EXPECT_THAT(a.by_location("wakeup_wait"), ElementsAre(150, 101, 100, 0));
    EXPECT_THAT(a.by_location("delay_wakeup"), ElementsAre(0, 49, 0, 302));
    EXPECT_EQ(a.value("critical_path", 3, "produce"), 100);
}

// Rank 1's second bucket is as late as its first, and not because the backward pass is long.
TEST_F(Wakeups, AllBucketsOfAStepAreLateForOneReason) {
    begin(2);
    for (const uint64_t step : {0, 1}) {
        const uint64_t at = 200 * step;
        work(0, "backward", at, at + 10);
        start(0, at + 10, 2 * step + 1);
        work(0, "backward", at + 10, at + 50);
        start(0, at + 50, 2 * step + 2);
        await(0, at + 50, at + 160, 2 * step + 1);
        await(0, at + 160, at + 200, 2 * step + 2);
        work(1, "load", at, at + 150);
        work(1, "backward", at + 150, at + 160);
        start(1, at + 160, 2 * step + 1);
        work(1, "backward", at + 160, at + 200);
        start(1, at + 200, 2 * step + 2);
    }
    const Analysed a = finish(400);
    EXPECT_THAT(a.by_location("gloo_collective_wait"), ElementsAre(300, 0));
    EXPECT_EQ(a.value("delay_n2n", 1, "load"), 300);
    EXPECT_NEAR(a.result.findings.at(0).gain.value(), 150, 1);
}

}  // namespace
}  // namespace waitscope::test
