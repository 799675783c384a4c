#include "analysis/patterns/message_waits.h"

#include <optional>

#include "analysis/mail.h"
#include "analysis/match/messages.h"
#include "analysis/patterns/message_counts.h"
#include "analysis/patterns/point_to_point.h"
#include "analysis/patterns/wrong_order.h"

namespace waitscope::analysis {
namespace {

uint32_t relative_rank(const Definitions& definitions, const Envelope& from) {
    const trace::Comm& comm = definitions.comms[from.comm];
    if (comm.is_self()) {
        return 0;
    }
    if (definitions.groups[comm.rank_space].process(raw(from.peer)) == from.peer) [[likely]] {
        return raw(from.peer);
    }
    const std::optional<uint32_t> rank = definitions.groups[comm.rank_space].rank_of(from.peer);
    if (rank || !comm.is_inter()) {
        return rank.value_or(0);
    }
    return definitions.groups[comm.second_group].rank_of(from.peer).value_or(0);
}

// Finds the late senders among the messages that one location receives, in order of completion.
class LateSenders {
public:
    LateSenders(const Definitions& definitions, const CallTable& calls, Column<Wait>& waits,
                Ledger& ledger)
        : definitions_(definitions),
          calls_(calls),
          waits_(waits),
          ledger_(ledger),
          wrong_order_(ledger) {}

    void add(const SendSide& send, const ReceiveSide& receive, const Envelope& from) {
        const LocalPoint point = receive.completion.at.point;
        if (longest_in_call_ && longest_in_call_->wait.point.call != point.call) {
            end_call();
        }
        if (const Ticks waited = late_sender(send, receive); waited > 0) {
            const LateSender late{
                pair_wait("mpi_latesender"_metric, waited, point, receive.completion.leave,
                          send.start.at, send.start.leave),
                send.time, from, send.bytes > 0};
            if (!waits_for_many(receive.completion.kind)) {
                keep(late);
            } else if (!longest_in_call_ || waited > longest_in_call_->wait.duration) {
                longest_in_call_ = late;
            }
        }
        wrong_order_.receive(send.time, [&] { return relative_rank(definitions_, from); });
    }

    void finish() {
        end_call();
        store::sort(waits_,
                    [](const Wait& a, const Wait& b) { return a.point.call < b.point.call; });
    }

private:
    struct LateSender {
        Wait wait;
        Ticks send_time;
        Envelope from;
        bool has_data;
    };

    void end_call() {
        if (longest_in_call_) {
            keep(*longest_in_call_);
            longest_in_call_.reset();
        }
    }

    void keep(const LateSender& late) {
        const CallPathId path = calls_.path_of(late.wait.point);
        waits_.push_back(late.wait);
        ledger_.charge(late.has_data ? "mpi_cls_count"_metric : "mpi_sls_count"_metric, path, 1);
        wrong_order_.remember({late.send_time, late.wait.duration, path,
                               relative_rank(definitions_, late.from), late.has_data});
    }

    const Definitions& definitions_;
    const CallTable& calls_;
    Column<Wait>& waits_;
    Ledger& ledger_;
    WrongOrder wrong_order_;
    std::optional<LateSender> longest_in_call_;  // Of a call that completes several messages.
};

void post_late_receiver(SendSide send, const ReceiveSide& receive, bool finds_all, const Clip& clip,
                        Outbox<ReadyRequest>& outbox) {
    // A call that a window cuts short has gone on beyond it.
    if (send.completion.leave == clip.to && send.completion.enter < clip.to) {
        ++send.completion.leave;
    }
    const MessageCall& blocked = send.completion;
    const Ticks posted = receive.posting.enter;
    const bool was_held = blocked.kind == CallKind::Test
                              ? send.start.enter < posted
                              : blocked.kind == CallKind::Sendrecv && blocked.enter < posted;
    const bool is_classic = late_receiver(send, receive) > 0;
    if (is_classic || (finds_all && was_held && posted < blocked.leave)) {
        outbox.post(blocked.at.location,
                    {posted, receive.posting.leave, blocked.at.point, receive.posting.at,
                     is_classic ? "mpi_latereceiver"_metric : "mpi_latereceiver_combined"_metric,
                     send.bytes > 0, send.start.at.point.order});
    }
}

void post_polling(const SendSide& send, const MessageCall& call, const Table<Polls>& all_polls,
                  Outbox<ReadyRequest>& outbox) {
    const Column<Polls>& own = all_polls[call.at.location];
    const bool is_poll = polls(call.kind) || call.kind == CallKind::Probe;
    if (is_poll || (!own.empty() && !polls_for(own, call.at.point.call).empty())) {
        outbox.post(call.at.location, {send.start.enter, send.start.leave, call.at.point,
                                       send.start.at, none<MetricId>});
    }
}

void count_sends(const MessageReader& messages, LocationId location, Ledger& ledger,
                 trace::Problems& problems) {
    MessageCounts counts(messages.calls[location]);
    for (const Send& send : messages.records.sends[location]) {
        counts.add(send.start, send.bytes);
        if (send.to.peer == none<ProcessId>) {
            problems.note(ProblemKind::UnmatchedSend, [&] {
                return describe_message(messages.partition.process_of(location), send.to.peer,
                                        send.to.tag);
            });
        }
    }
    counts.charge(ledger, "comms_send"_metric, "syncs_send"_metric, "bytes_sent"_metric);
}

// Counts a location's receives, and calls visit(send side, receive side, envelope) for those that
// have a send.
template <class Visit>
void count_receives(const MessageReader& messages, LocationId location, Ledger& ledger,
                    trace::Problems& problems, Visit&& visit) {
    const CallTable& calls = messages.calls[location];
    MessageCounts counts(calls);
    RowRef<SendRef> paired = messages.messages.sends_of_receives[location].begin();
    for (const Receive& receive : messages.records.receives[location]) {
        const SendRef ref = *paired++;
        const auto describe = [&] {
            return describe_message(receive.from.peer, messages.partition.process_of(location),
                                    receive.from.tag);
        };
        if (!ref.is_known()) {
            ledger.charge("comms_recv"_metric, calls.path_of(receive.completion),
                          calls.is_left_out(receive.completion.call) ? 0 : 1);
            problems.note(ProblemKind::UnmatchedReceive, describe);
            continue;
        }
        const SendSide send = messages.side_of(location, ref);
        counts.add(receive.completion, send.bytes);
        if (receive.time < send.time) {
            problems.note(ProblemKind::ClockViolation, describe);
        }
        visit(send, messages.side_of(location, receive), receive.from);
    }
    counts.charge(ledger, "comms_recv"_metric, "syncs_recv"_metric, "bytes_rcvd"_metric);
}

}  // namespace

MessageWaits find_message_waits(const MessageReader& messages, Ledgers& ledgers,
                                ProblemTable& problems) {
    const Partition& partition = messages.partition;
    const bool finds_all = partition.finds_all();
    WaitTables found(partition);
    Table<ReadyRequest> requests =
        mail_from_locations<ReadyRequest>(partition, [&](LocationId location, auto& outbox) {
            count_sends(messages, location, ledgers[location], problems[location]);
            LateSenders late_senders(partition.definitions(), messages.calls[location],
                                     found.waits[location], ledgers[location]);
            const auto examine = [&](const SendSide& send, const ReceiveSide& receive,
                                     const Envelope& from) {
                late_senders.add(send, receive, from);
                post_late_receiver(send, receive, finds_all, messages.calls[location].clip, outbox);
                if (finds_all) {
                    post_polling(send, receive.posting, messages.records.polls, outbox);
                    post_polling(send, receive.completion, messages.records.polls, outbox);
                }
            };
            count_receives(messages, location, ledgers[location], problems[location], examine);
            late_senders.finish();
        });
    return {std::move(found), std::move(requests)};
}

}  // namespace waitscope::analysis
