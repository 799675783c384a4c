#include "analysis/match/messages.h"

#include "analysis/match/message_waits.h"
#include "analysis/match/pairing.h"

namespace waitscope::analysis {
namespace {

// Counts messages by call path in an array, which is several times quicker than the ledger.
class MessageCounts {
public:
    explicit MessageCounts(Timeline& timeline)
        : timeline_(timeline), by_path_(timeline.paths.size()) {}

    void add(Point point, uint64_t bytes) {
        Counts& counts = by_path_[timeline_.calls[point.call].path];
        ++(bytes > 0 ? counts.with_data : counts.empty);
        counts.bytes += bytes;
    }

    void charge(MetricId with_data, MetricId empty, MetricId bytes) const {
        for (const LocalPathId path : by_path_.ids()) {
            const CallPathId global = timeline_.global_paths[path];
            timeline_.ledger.charge(with_data, global, by_path_[path].with_data);
            timeline_.ledger.charge(empty, global, by_path_[path].empty);
            timeline_.ledger.charge(bytes, global, by_path_[path].bytes);
        }
    }

private:
    struct Counts {
        uint64_t with_data = 0;
        uint64_t empty = 0;
        uint64_t bytes = 0;
    };

    Timeline& timeline_;
    IdVector<LocalPathId, Counts> by_path_;
};

void count_sends(const Partition& partition, Timeline& timeline) {
    MessageCounts counts(timeline);
    for (const Send& send : timeline.sends) {
        counts.add(send.start, send.bytes);
        if (send.to.peer == none<ProcessId>) {
            timeline.problems.note(ProblemKind::UnmatchedSend, [&] {
                return describe_message(partition.process_of(timeline.location), send.to.peer,
                                        send.to.tag);
            });
        }
    }
    counts.charge("comms_send"_metric, "syncs_send"_metric, "bytes_sent"_metric);
}

Message message_of(const Partition& partition, const SendSide& send, const Timeline& receiver,
                   size_t index) {
    const Place& start = send.start.place;
    const std::vector<Send>& sends = partition[start.location].sends;
    const auto own = std::partition_point(sends.begin(), sends.end(), [&](const Send& each) {
        return each.start.order < start.point.order;
    });
    const Receive& receive = receiver.receives[index];
    return {
        {send.time, start.location, static_cast<uint32_t>(own - sends.begin()), start.point.order},
        {receive.time, receiver.location, static_cast<uint32_t>(index), receive.completion.order},
        send.bytes,
        id_at<CommId>(receive.from.context % partition.definitions().comms.size()),
        receive.from.tag};
}

void examine_receives(const Partition& partition, const Received& received, Timeline& timeline,
                      Dependencies& dependencies) {
    ReceiverWaits waits(partition, timeline, dependencies);
    MessageCounts counts(timeline);
    const ProcessId process = partition.process_of(timeline.location);
    const bool keeps_details = partition.options().keeps_details;
    timeline.details.received.reserve(keeps_details ? received.size() : 0);
    for (size_t index = 0; index < received.size(); ++index) {
        const Receive& receive = timeline.receives[index];
        const auto describe = [&] {
            return describe_message(receive.from.peer, process, receive.from.tag);
        };
        if (!received.has_send(index)) {
            timeline.charge("comms_recv"_metric, receive.completion, 1);
            timeline.problems.note(ProblemKind::UnmatchedReceive, describe);
            continue;
        }
        const SendSide send = received.send(index);
        counts.add(receive.completion, send.bytes);
        if (receive.time < send.time) {
            timeline.problems.note(ProblemKind::ClockViolation, describe);
        }
        waits.add(send, received.receive(index), receive.from);
        if (keeps_details) {
            timeline.details.received.push_back(message_of(partition, send, timeline, index));
        }
    }
    waits.finish();
    counts.charge("comms_recv"_metric, "syncs_recv"_metric, "bytes_rcvd"_metric);
}

}  // namespace

void match_messages(Partition& partition, Dependencies& dependencies) {
    pair_messages(partition, Leftovers::Report, [&](Timeline& timeline, const Received& received) {
        count_sends(partition, timeline);
        timeline.waits.reserve(received.size() / 2);
        examine_receives(partition, received, timeline, dependencies);
        timeline.fit_waits(timeline.collectives.size());
    });
}

}  // namespace waitscope::analysis
