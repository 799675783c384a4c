// What Trace Compass's OTF2 plug-in needs of a trace, held against what babeltrace2 decodes.

#include "formats/ctf/ctf.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "formats/ctf_reader.h"
#include "formats/exported.h"

namespace waitscope::test {
namespace {

// Rules 9, 10 and 12, as the plug-in pairs them. Returns the number of arrows.
size_t pair_as_the_plug_in(const CtfTrace& trace) {
    std::map<std::array<uint64_t, 4>, uint64_t> slots;
    size_t arrows = 0;
    for (const CtfEvent& event : trace.events) {
        if (event.is_send()) {
            slots[trace.channel_of(event)] = event.time;
        } else if (event.is_receive()) {
            const auto send = slots.extract(trace.channel_of(event));
            EXPECT_TRUE(send && send.mapped() < event.time) << event.fields;
            ++arrows;
        }
    }
    return arrows;
}

// Rules 7, 12 and 13.
void follow_calls(const CtfTrace& trace) {
    std::map<uint64_t, std::vector<CtfEvent>> stacks;
    std::set<uint64_t> with_bytes;
    for (const CtfEvent& event : trace.events) {
        if (!event.name.starts_with("Event_")) {
            continue;
        }
        std::vector<CtfEvent>& stack = stacks[event["locationID"]];
        if (event.name == "Event_Enter") {
            stack.push_back(event);
        } else if (event.name == "Event_Leave") {
            ASSERT_EQ(stack.at(stack.size() - 1)["region"], event["region"]);
            EXPECT_TRUE(with_bytes.erase(event["locationID"]) == 0 ||
                        event.time > stack.back().time);
            stack.pop_back();
        } else if (is_any(event.name,
                          {"Event_MpiSend", "Event_MpiRecv", "Event_MpiCollectiveEnd"})) {
            EXPECT_FALSE(stack.empty());
            with_bytes.insert(event["locationID"]);
        }
    }
    EXPECT_THAT(stacks, testing::Each(testing::Pair(testing::_, testing::IsEmpty())));
}

class Ctf : public testing::Test {
protected:
    void SetUp() override {
        if (!has_babeltrace()) {
            GTEST_SKIP() << "babeltrace2 is not installed";
        }
        trace.emplace(anchor);
    }

    TestTrace t{2, 2};
    const Path anchor = write_awkward_trace(t);
    std::optional<CtfTrace> trace;
};

TEST_F(Ctf, Rule1StringsComeFirstAndAllDefinitionsBeforeAnyEvent) {
    const auto rank = [](const CtfEvent& event) {
        return event.name == "GlobalDef_String" ? 0 : (event.name.starts_with("GlobalDef") ? 1 : 2);
    };
    EXPECT_TRUE(std::is_sorted(trace->events.begin(), trace->events.end(),
                               [&](const auto& a, const auto& b) { return rank(a) < rank(b); }));
    for (const CtfEvent& event : trace->events) {
        EXPECT_EQ(event.time > 0, rank(event) == 2);
    }
}

TEST_F(Ctf, Rules2And3MembersAreLocationsAndARankIsAPlaceAmongThem) {
    EXPECT_THAT(trace->comms.at(0), testing::ElementsAre(0, 3));
    EXPECT_THAT(trace->comms.at(1), testing::ElementsAre(3, 0));
    EXPECT_EQ(trace->named("GlobalDef_Group").at(0)["numberOfMembers"], 2);
    EXPECT_EQ(trace->dropped, 2) << "one from another thread, and one from nowhere";
}

TEST_F(Ctf, Rules4And11EveryRootIsARank) {
    const std::vector<CtfEvent> ends = trace->named("Event_MpiCollectiveEnd");
    ASSERT_EQ(ends.size(), 2);
    EXPECT_EQ(trace->named("Event_MpiCollectiveBegin").size(), 2);
    EXPECT_EQ(ends[0]["collectiveOp"], 1);
    EXPECT_EQ(trace->comms.at(ends[0]["communicator"]).at(ends[0]["root"]), 0);
    EXPECT_EQ(ends[0]["sizeReceived"], 8);
}

TEST_F(Ctf, Rules5And14TheTreeHasFourLevelsAndParentsHaveLowerIds) {
    const std::vector<CtfEvent> nodes = trace->named("GlobalDef_SystemTreeNode");
    ASSERT_EQ(nodes.size(), 2);
    EXPECT_EQ(std::pair(nodes[0]["self"], nodes[0]["systemTreeParent"]),
              std::pair(0UL, 4294967295UL));
    EXPECT_EQ(std::pair(nodes[1]["self"], nodes[1]["systemTreeParent"]), std::pair(1UL, 0UL));
    EXPECT_EQ(trace->strings.at(nodes[1]["className"]), "\"node\" }");
    std::vector<uint64_t> types;
    for (const CtfEvent& group : trace->named("GlobalDef_LocationGroup")) {
        EXPECT_EQ(std::pair(group["self"], group["systemTreeParent"]),
                  std::pair(types.size(), 1UL));
        types.push_back(group["locationGroupType"]);
    }
    EXPECT_THAT(types, testing::ElementsAre(1, 2, 1));
}

TEST_F(Ctf, Rules6And8SiblingsHaveTheirOwnNamesAndLocationsSmallIds) {
    std::set<std::pair<uint64_t, std::string>> rows;
    std::vector<uint64_t> types;
    for (const CtfEvent& location : trace->named("GlobalDef_Location")) {
        EXPECT_EQ(location["self"], types.size());
        EXPECT_TRUE(
            rows.emplace(location["locationGroup"], trace->strings.at(location["name"])).second);
        types.push_back(location["locationType"]);
    }
    for (const CtfEvent& group : trace->named("GlobalDef_LocationGroup")) {
        EXPECT_TRUE(rows.emplace(UINT64_MAX, trace->strings.at(group["name"])).second);
    }
    EXPECT_THAT(types, testing::ElementsAre(1, 1, 2, 1, 1));
}

TEST_F(Ctf, Rules7And13CallsNestAndThoseWithBytesHaveALength) {
    follow_calls(*trace);
    follow_calls(CtfTrace(anchor, {11 * one_second, 22 * one_second}));
}

TEST_F(Ctf, Rules9And10EachReceiveFindsItsOwnEarlierSend) {
    EXPECT_EQ(pair_as_the_plug_in(*trace), 7);
    EXPECT_EQ(pair_as_the_plug_in(CtfTrace(anchor, {11 * one_second, 22 * one_second})), 5);
    const std::vector<CtfEvent> sends = trace->named("Event_MpiSend");
    EXPECT_EQ(std::tuple(sends[1]["msgTag"], sends[1]["mpiTag"], sends[1]["msgLength"]),
              std::tuple(5, 5, 8));
    EXPECT_NE(sends[2]["msgTag"], 5);
    EXPECT_EQ(sends[2]["mpiTag"], 5);
}

TEST_F(Ctf, Rule12AnIrecvHasItsRequest) {
    ASSERT_EQ(trace->named("Event_MpiIrecv").size(), 1);
    EXPECT_EQ(trace->named("Event_MpiIrecvRequest").at(0)["requestID"],
              trace->named("Event_MpiIrecv")[0]["requestID"]);
}

TEST_F(Ctf, Rule15ThereAreNoAttributes) {
    for (const CtfEvent& event : trace->events) {
        EXPECT_FALSE(event.name.starts_with("EventAttribute"));
    }
}

TEST_F(Ctf, NamesStayTextAndCountersHaveTheirMembers) {
    const CtfEvent member = trace->named("GlobalDef_MetricMember").at(0);
    EXPECT_THAT(trace->strings.at(member["name"]),
                testing::HasSubstr("<c>&d\\x01\xef\xbf\xbd\\n</e>"));
    EXPECT_EQ(member["metricMode"], 4);
    EXPECT_THAT(trace->named("GlobalDef_MetricClass").at(0).fields,
                testing::HasSubstr("metricMembers = [ [0] = 0 ]"));
    EXPECT_THAT(trace->named("MetricValue_Double").at(0).fields,
                testing::HasSubstr("metricValue = 2.5"));
}

TEST_F(Ctf, HasEachCallThatLibotf2Reads) {
    const std::string sample = SOURCE_DIR "/tests/samples/score-p/hybrid/traces.otf2";
    const std::string command =
        fmt::format("test $(otf2-print {} | grep -cE '^(ENTER|PROGRAM_BEGIN)') = {}", sample,
                    CtfTrace(sample).named("Event_Enter").size());
    EXPECT_EQ(std::system(command.c_str()), 0) << command;
}

TEST_F(Ctf, RealArchivesKeepTheirMessagesAndNest) {
    for (const Path& real : real_archives(300'000)) {
        SCOPED_TRACE(real);
        const CtfTrace decoded(real);
        follow_calls(decoded);
        const Analysed a(Staged(real).result);
        EXPECT_EQ(pair_as_the_plug_in(decoded) + decoded.dropped,
                  a.total("comms_recv") + a.total("syncs_recv"));
    }
}

}  // namespace
}  // namespace waitscope::test
