#include "analysis/match/message_waits.h"

#include <algorithm>
#include <tuple>

namespace waitscope::analysis {

ReceiverWaits::ReceiverWaits(const Partition& partition, Timeline& timeline,
                             LateReceivers& late_receivers)
    : definitions_(partition.definitions()),
      timeline_(timeline),
      late_receivers_(late_receivers),
      wrong_order_(timeline.ledger) {}

void ReceiverWaits::add(const SendSide& send, const ReceiveSide& receive, const Envelope& from) {
    const Point point = receive.completion.place.point;
    if (longest_in_call_ && longest_in_call_->wait.point.call != point.call) {
        finish();
    }
    if (const Ticks waited = late_sender(send, receive); waited > 0) {
        const LateSender late{{waited, point, send.start.place, "mpi_latesender"_metric},
                              send.time,
                              from,
                              send.bytes > 0};
        if (receive.completion.kind != CallKind::WaitMany) {
            charge(late);
        } else if (!longest_in_call_ || waited > longest_in_call_->wait.duration) {
            longest_in_call_ = late;
        }
    }
    wrong_order_.receive(send.time, [&] { return relative_rank(from); });

    if (const Ticks waited = late_receiver(send, receive); waited > 0) {
        const Place& blocked = send.completion.place;
        const Wait wait{waited, blocked.point, receive.posting.place, "mpi_latereceiver"_metric};
        late_receivers_.post(blocked.location,
                             {wait, send.start.place.point.order, send.bytes > 0});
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
    const trace::Comm& comm = definitions_.comms[from.comm];
    if (comm.is_self()) {
        return 0;
    }
    const std::optional<uint32_t> rank = definitions_.groups[comm.rank_space].rank_of(from.peer);
    if (rank || !comm.is_inter()) {
        return rank.value_or(0);
    }
    return definitions_.groups[comm.second_group].rank_of(from.peer).value_or(0);
}

void charge_late_receivers(Timeline& timeline, std::vector<LateReceiver> candidates) {
    std::vector<bool> call_has_wait(candidates.empty() ? 0 : timeline.calls.size());
    for (size_t i = 0; !candidates.empty() && i < timeline.waits.size(); ++i) {
        call_has_wait[raw(timeline.waits[i].point.call)] = true;
    }
    std::erase_if(candidates, [&](const LateReceiver& late) {
        return call_has_wait[raw(late.wait.point.call)];
    });
    // Within a call, the longest comes first, and of equals the latest send.
    std::sort(candidates.begin(), candidates.end(), [](const auto& a, const auto& b) {
        return std::tie(a.wait.point.call, b.wait.duration, b.send_order, b.wait.point.order) <
               std::tie(b.wait.point.call, a.wait.duration, a.send_order, a.wait.point.order);
    });
    for (const LateReceiver& late : candidates) {
        const Point point = late.wait.point;
        if (!call_has_wait[raw(point.call)]) {
            call_has_wait[raw(point.call)] = true;
            timeline.add_wait(late.wait);
            timeline.charge(late.has_data ? "mpi_clr_count"_metric : "mpi_slr_count"_metric, point,
                            1);
        }
    }
}

}  // namespace waitscope::analysis
