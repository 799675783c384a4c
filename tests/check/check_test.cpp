#include "check/check.h"

#include <gmock/gmock.h>
#include <otf2/otf2.h>

#include "report/verdict.h"
#include "support/test_trace.h"

namespace waitscope::test {
namespace {

using namespace trace;
using testing::HasSubstr;

class Check : public testing::Test {
protected:
    // The violations, in words, without line breaks.
    std::string violations() {
        std::string text;
        const check::Verdict verdict = check::check(otf2::ArchiveReader(t.close().anchor));
        for (const check::Breach& breach : verdict.breaches()) {
            text += breach.severity == check::Severity::Violation
                        ? breach.rule + ": " + breach.places.front() + "\n"
                        : "";
        }
        return text;
    }

    TestTrace t{2};
};

TEST_F(Check, PassesRealTraces) {
    for (const char* sample :
         {"/tests/samples/score-p/hybrid", "/tests/samples/waitscope/archive-1"}) {
        const check::Verdict verdict =
            check::check(otf2::ArchiveReader(SOURCE_DIR + std::string(sample)));
        EXPECT_EQ(report::describe(verdict, "it", false), "it is valid and complete\n");
    }
}

TEST_F(Check, SaysWhatIsWrongWhereAndWhatItShouldBe) {
    t[1].enter(0, "a").enter(1, "b").leave(2, "a").leave(3, "b");
    EXPECT_EQ(violations(),
              "a Leave must end the region that was entered last: location 1 (rank 1), event 3: a "
              "is left, and b is open\n");
}

TEST_F(Check, FindsUndefinedRefsBadPeersAndTimeThatStepsBack) {
    t[0].at(5, Enter{RegionRef{9}}).at(4, Leave{RegionRef{9}}).send(6, 7, 2);
    t.definitions().add_comm("", GroupRef{55}, none<GroupRef>, world);
    const std::string text = violations();
    EXPECT_THAT(text, HasSubstr("event 1: region 9 is not defined"));
    EXPECT_THAT(text, HasSubstr("event 2: 4 follows 5"));
    EXPECT_THAT(text, HasSubstr("communicator 0 has no rank 2"));
    EXPECT_THAT(text, HasSubstr("communicator 1 has the group 55, which is not defined"));
}

TEST_F(Check, ForbidsMixingCallingContextsWithEnterAndLeave) {
    OTF2_GlobalDefWriter_WriteCallingContext(t.definitions().library_writer(), 0,
                                             raw(t.region("f")), UINT32_MAX, UINT32_MAX);
    t[0].call("f", 0, 1);
    t[1].at(0, CallingContextSample{{}, 1, {}});
    EXPECT_THAT(violations(), HasSubstr("either calling contexts or Enter and Leave"));
}

TEST_F(Check, AReceiveWithoutASendIsAViolationInARunThatEnded) {
    t[1].recv(0, 1, 0, 4);
    EXPECT_THAT(violations(), HasSubstr("rank 0 to rank 1, tag 4"));
}

TEST_F(Check, ASendThatNobodyReceivedIsAWarning) {
    t[0].send(0, 1, 1, 4);
    const check::Verdict verdict = check::check(otf2::ArchiveReader(t.close().anchor));
    const std::string text = report::describe(verdict, "it", false);
    EXPECT_THAT(text, HasSubstr("warning: a send should have a receive"));
    EXPECT_THAT(text, HasSubstr("rank 0 to rank 1, tag 4"));
    EXPECT_THAT(text, HasSubstr("it is valid"));
}

TEST_F(Check, AKilledRunIsValid) {
    t[0].enter(0, "main");
    t[1].recv(0, 1, 0, 4);
    EXPECT_EQ(violations(), "");
}

TEST_F(Check, ATruncatedFileIsAViolation) {
    t[0].call("f", 0, 1);
    std::filesystem::resize_file(t.close().events({}), 30);
    EXPECT_THAT(violations(), HasSubstr("truncated"));
}

}  // namespace

}  // namespace waitscope::test
