#include "analysis/scan/mpi_records.h"

#include <fmt/core.h>

namespace waitscope::analysis {

MpiRecords::MpiRecords(const Partition& partition, Timeline& timeline, CallStack& stack)
    : definitions_(partition.definitions()),
      timeline_(timeline),
      stack_(stack),
      process_(partition.process_of(timeline.location)) {}

CommId MpiRecords::undefined_comm(trace::CommRef ref) {
    timeline_.problems.note(ProblemKind::UndefinedReference, [&] {
        return fmt::format("communicator {} on {}", raw(ref), stack_.where());
    });
    return none<CommId>;
}

void MpiRecords::on(const trace::MpiIsendComplete& event) {
    if (const size_t* send = open_sends_.find(event.request)) {
        timeline_.sends[*send].completion = here(mark());
        open_sends_.erase(event.request);
    }
}

void MpiRecords::on(const trace::MpiIrecvRequest& event) {
    // Where ids are addresses, one comes up again although its completion was never recorded.
    const size_t open_before = open_receives_.size();
    open_receives_[event.request] = mark();
    abandoned_receives_ += open_receives_.size() == open_before ? 1 : 0;
}

void MpiRecords::on(const trace::MpiIrecv& event) {
    on(trace::MpiRecv{event.sender, event.comm, event.tag, event.bytes});
    if (const Point* posting = open_receives_.find(event.request)) {
        timeline_.receives.back().posting = here(*posting);
        open_receives_.erase(event.request);
    }
}

void MpiRecords::on(const trace::MpiRequestCancelled& event) {
    if (const size_t* send = open_sends_.find(event.request)) {
        timeline_.sends[*send].to.peer = cancelled_send;
        open_sends_.erase(event.request);
    }
    open_receives_.erase(event.request);
}

void MpiRecords::on(const trace::MpiCollectiveBegin& /*event*/) {
    collective_begin_ = stack_.now();
}

void MpiRecords::on(const trace::MpiCollectiveEnd& event) {
    const Point point = mark();
    const Ticks enter = timeline_.calls[point.call].enter;
    const Ticks begin = std::max(enter, collective_begin_.value_or(enter));
    collective_begin_.reset();
    timeline_.collectives.push_back({{Series::Kind::Blocking, raw(comm_of(event.comm))},
                                     begin,
                                     stack_.now(),
                                     event.bytes_sent,
                                     event.bytes_received,
                                     point,
                                     event.root,
                                     event.op});
}

void MpiRecords::end_world_call() {
    const std::optional<uint32_t> world = definitions_.processes[process_].world;
    if (world) {
        const bool is_init = stack_.kind() == CallKind::Init;
        const Series series{is_init ? Series::Kind::Init : Series::Kind::Finalize, *world};
        timeline_.collectives.push_back({series, stack_.enter_time(), stack_.now(), 0, 0,
                                         stack_.mark(), trace::no_root,
                                         trace::CollectiveOp::Barrier});
    }
}

void MpiRecords::finish() {
    const uint64_t incomplete = abandoned_receives_ + open_receives_.size();
    if (incomplete > 0) {
        timeline_.problems.add(ProblemKind::IncompleteReceive,
                               fmt::format("on rank {}", raw(process_)), incomplete);
    }
}

}  // namespace waitscope::analysis
