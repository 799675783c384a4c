#include "analysis/scan/loose_ends.h"

#include <tuple>

namespace waitscope::analysis {
namespace {

// Returns whether `end` is the end of `begin`.
bool join_halves(PointToPoint& records, const LooseEnd& begin, const LooseEnd& end) {
    using Half = LooseEnd::Kind;
    if (begin.request != end.request) {
        return false;
    }
    if (begin.kind == Half::Posting && end.kind == Half::ReceiveCompletion) {
        records.receives[end.at.location][end.index].posting = begin.at;
    } else if (begin.kind == Half::Send && end.kind == Half::SendCompletion) {
        records.sends[begin.at.location][begin.index].completion = end.at;
    } else if (begin.kind == Half::Send && end.kind == Half::Cancellation) {
        records.sends[begin.at.location][begin.index].to.peer = cancelled_send;
    } else {
        return begin.kind == Half::Posting && end.kind == Half::Cancellation;
    }
    return true;
}

}  // namespace

PointToPoint join_loose_ends(const Partition& partition, PointToPoint records,
                             const Table<LooseEnd>& loose_ends, ProblemTable& problems) {
    const auto by_request = [](const LooseEnd& a, const LooseEnd& b) {
        return std::tie(a.request, a.time, a.kind) < std::tie(b.request, b.time, b.kind);
    };
    partition.for_each_process([&](ProcessId process) {
        const Column<LooseEnd> ends = rows_of_process(partition, loose_ends, process, by_request);
        for (size_t index = 0; index < ends.size(); ++index) {
            const LooseEnd& end = ends[index];
            if (index + 1 < ends.size() && join_halves(records, end, ends[index + 1])) {
                ++index;
            } else if (end.kind == LooseEnd::Kind::Posting) {
                problems[end.at.location].note(ProblemKind::IncompleteReceive, [&] {
                    return "on " + partition.name_of(end.at.location);
                });
            }
        }
    });
    return records;
}

}  // namespace waitscope::analysis
