#include "analysis/match/message_waits.h"

namespace waitscope::analysis {

ReceiverWaits::ReceiverWaits(const Partition& partition, Timeline& timeline,
                             Dependencies& dependencies)
    : partition_(partition),
      timeline_(timeline),
      dependencies_(dependencies),
      wrong_order_(timeline.ledger) {}

void ReceiverWaits::add(const SendSide& send, const ReceiveSide& receive, const Envelope& from) {
    add_late_sender(send, receive, from);
    wrong_order_.receive(send.time, [&] { return relative_rank(from); });
    post_late_receiver(send, receive);
    if (partition_.finds_all()) {
        post_polling(send, receive.posting);
        post_polling(send, receive.completion);
    }
}

void ReceiverWaits::add_late_sender(const SendSide& send, const ReceiveSide& receive,
                                    const Envelope& from) {
    const Point point = receive.completion.place.point;
    if (longest_in_call_ && longest_in_call_->wait.point.call != point.call) {
        finish();
    }
    const Ticks waited = late_sender(send, receive);
    if (waited == 0) {
        return;
    }
    const LateSender late{pair_wait("mpi_latesender"_metric, waited, point,
                                    receive.completion.leave, send.start.place, send.start.leave),
                          send.time, from, send.bytes > 0};
    if (!waits_for_many(receive.completion.kind)) {
        charge(late);
    } else if (!longest_in_call_ || waited > longest_in_call_->wait.duration) {
        longest_in_call_ = late;
    }
}

void ReceiverWaits::post_late_receiver(const SendSide& send, const ReceiveSide& receive) {
    const Site& blocked = send.completion;
    const Ticks posted = receive.posting.enter;
    const bool was_held = blocked.kind == CallKind::Test
                              ? send.start.enter < posted
                              : blocked.kind == CallKind::Sendrecv && blocked.enter < posted;
    const bool is_classic = late_receiver(send, receive) > 0;
    if (is_classic || (partition_.finds_all() && was_held && posted < blocked.leave)) {
        dependencies_.post(
            blocked.place.location,
            {posted, receive.posting.leave, blocked.place.point, receive.posting.place,
             is_classic ? "mpi_latereceiver"_metric : "mpi_latereceiver_combined"_metric,
             send.bytes > 0, send.start.place.point.order});
    }
}

void ReceiverWaits::post_polling(const SendSide& send, const Site& site) {
    const bool is_poll = polls(site.kind) || site.kind == CallKind::Probe;
    if (is_poll || !polls_for(partition_[site.place.location], site.place.point.call).empty()) {
        dependencies_.post(site.place.location,
                           {send.start.enter, send.start.leave, site.place.point, send.start.place,
                            none<MetricId>});
    }
}

void ReceiverWaits::finish() {
    if (longest_in_call_) {
        charge(*longest_in_call_);
        longest_in_call_.reset();
    }
}

void ReceiverWaits::charge(const LateSender& late) {
    const CallPathId path = timeline_.path_of(late.wait.point);
    timeline_.add_wait(late.wait);
    timeline_.ledger.charge(late.has_data ? "mpi_cls_count"_metric : "mpi_sls_count"_metric, path,
                            1);
    wrong_order_.remember(
        {late.send_time, late.wait.duration, path, relative_rank(late.from), late.has_data});
}

uint32_t ReceiverWaits::relative_rank(const Envelope& from) const {
    const Definitions& definitions = partition_.definitions();
    const trace::Comm& comm =
        definitions.comms[id_at<CommId>(from.context % definitions.comms.size())];
    if (comm.is_self()) {
        return 0;
    }
    const std::optional<uint32_t> rank = definitions.groups[comm.rank_space].rank_of(from.peer);
    if (rank || !comm.is_inter()) {
        return rank.value_or(0);
    }
    return definitions.groups[comm.second_group].rank_of(from.peer).value_or(0);
}

}  // namespace waitscope::analysis
