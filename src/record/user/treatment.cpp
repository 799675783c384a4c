#include "record/user/treatment.h"

#include "record/core/filter.h"

namespace waitscope::record {
namespace {

using Treatment = CallTree::Treatment;

uint8_t flags_if_skipped(bool takes_callees) {
    return takes_callees ? Frame::Silent | Frame::Prunes : Frame::Silent;
}

// A limit counts the calls of a function on all its call paths.
uint8_t count_limited_call(Location& location, CallTree::Node& node,
                           const filter_module::Verdict& verdict, uintptr_t address) {
    uint64_t* calls = location.limited_calls.insert(address);
    if (calls != nullptr && *calls < verdict.most_calls) {
        ++*calls;
        node.treatment = Treatment::RecordSome;
        return 0;
    }
    node.treatment = verdict.takes_callees ? Treatment::SkipWithCallees : Treatment::Skip;
    return flags_if_skipped(verdict.takes_callees);
}

}  // namespace

uint8_t treat_unusual_call(Location& location, CallTree::Node& node, Region region,
                           uintptr_t address) {
    switch (node.treatment) {
    case Treatment::Record:
        return this_process.settings().throttles != 0 ? Frame::Probed : 0;
    case Treatment::Skip:
    case Treatment::SkipWithCallees:
        return flags_if_skipped(node.treatment == Treatment::SkipWithCallees);
    default:
        break;
    }
    this_process.note_parallelism();
    const filter_module::Verdict verdict = judge_call(location, region, address);
    if (verdict.most_calls != UINT64_MAX) {
        return count_limited_call(location, node, verdict, address);
    }
    node.treatment = Treatment::Record;
    return 0;
}

// A call path is throttled when one call in 1,024 has been short, many times in a row.
void weigh_probe(Location& location, uint64_t time) {
    constexpr uint64_t short_call = 2000;
    constexpr uint8_t many_times = 16;
    const Frame& frame = location.path().entered();
    CallTree::Node& node = location.node_of(frame);
    const bool was_short = time - frame.function < this_process.clock().ticks_in(short_call);
    node.short_probes = was_short ? node.short_probes + 1 : 0;
    if (node.short_probes == many_times) {
        node.treatment = Treatment::Skip;
        this_process.define(JournalLines().add(layout::word::throttled,
                                               static_cast<uint64_t>(frame.region),
                                               location.number(), node.number));
    }
}

}  // namespace waitscope::record
