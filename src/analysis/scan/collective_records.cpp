#include "analysis/scan/collective_records.h"

#include "analysis/scan/message_records.h"

namespace waitscope::analysis {

using Kind = Series::Kind;
using trace::CollectiveOp;

CollectiveRecords::CollectiveRecords(const ScanContext& scan, CallStack& stack, PollWatch& polls,
                                     Column<Collective>& collectives, Column<OneSided>& one_sided,
                                     Column<Dependency>& origins)
    : scan_(scan),
      stack_(stack),
      polls_(polls),
      collectives_(collectives),
      one_sided_(one_sided),
      origins_(origins) {}

Series CollectiveRecords::series(Kind kind, uint32_t id) const {
    return {kind, static_cast<uint16_t>(sequence_ == no_sequence ? scan_.facts.gaps : 0), id};
}

Series CollectiveRecords::series(Kind kind, trace::CommRef ref) {
    const CommId* comm = scan_.partition.definitions().comm_ids.find(ref);
    return series(kind, raw(comm != nullptr ? *comm : note_undefined_comm(ref, scan_, stack_)));
}

Collective& CollectiveRecords::add(Series series, CollectiveOp op) {
    const LocalPoint point = mark_mpi(stack_);
    const Ticks enter = scan_.calls.synchronising[point.call].enter;
    const Ticks begin = std::max(enter, std::exchange(begin_, std::nullopt).value_or(enter));
    const bool is_with_neighbours = std::exchange(is_marked_as_with_neighbours_, false) ||
                                    stack_.kind() == CallKind::Neighbours;
    return collectives_.add() = {series,   begin, stack_.now(),   0,  0,
                                 point,    point, trace::no_root, op, is_with_neighbours,
                                 sequence_};
}

void CollectiveRecords::on(const trace::MpiCollectiveEnd& event) {
    Collective& collective = add(series(Kind::Blocking, event.comm), event.op);
    collective.root = event.root;
    collective.bytes_sent = event.bytes_sent;
    collective.bytes_received = event.bytes_received;
}

// It takes its place in the list now, since members agree on the order of starts, not of ends.
void CollectiveRecords::on(const trace::NonBlockingCollectiveRequest& event) {
    open_[event.request] = collectives_.size();
    add(series(Kind::NonBlocking, raw(none<CommId>)), CollectiveOp::Barrier);
}

void CollectiveRecords::on(const trace::NonBlockingCollectiveComplete& event) {
    const Series its_series = series(Kind::NonBlocking, event.comm);
    const std::optional<size_t> started = open_.take(event.request);
    Collective& collective = started ? collectives_[*started] : add(its_series, event.op);
    collective = {its_series,
                  collective.begin,
                  stack_.now(),
                  event.bytes_sent,
                  event.bytes_received,
                  collective.start,
                  mark_mpi(stack_),
                  event.root,
                  event.op,
                  collective.is_with_neighbours,
                  sequence_};
    polls_.completed(collective.completion);
}

void CollectiveRecords::on(const trace::RmaCollectiveEnd& event) {
    const trace::WindowId* window = scan_.partition.definitions().window_ids.find(event.window);
    if (window == nullptr || !is_mpi(stack_.kind())) {
        begin_.reset();
        return;
    }
    const LocalPoint point = add(series(Kind::Window, raw(*window)), event.op).completion;
    if (stack_.kind() == CallKind::WinFence) {
        one_sided_.push_back({OneSided::Kind::Fence, false, *window, none<GroupId>, none<ProcessId>,
                              stack_.now(), stack_.here(point)});
    }
}

void CollectiveRecords::on(const trace::IoOperationBegin& event) {
    if ((event.flags & (trace::io_non_blocking | trace::io_collective)) == trace::io_collective) {
        add_file_call(event.handle, CollectiveOp::Barrier);
    } else if ((event.flags & trace::io_collective) != 0) {
        mark_mpi(stack_);  // It does not wait here, and it does not lack its records.
    }
}

void CollectiveRecords::add_file_call(trace::IoHandleRef handle, CollectiveOp op) {
    const CommId* comm = scan_.partition.definitions().file_comms.find(handle);
    if (comm != nullptr && is_mpi(stack_.kind())) {
        add(series(Kind::File, raw(*comm)), op);
    }
}

void CollectiveRecords::leaving_world_call() {
    const ProcessId process = scan_.partition.process_of(scan_.location);
    const std::optional<uint32_t> world = scan_.partition.definitions().processes[process].world;
    const bool is_init = stack_.kind() == CallKind::Init;
    begin_.reset();
    if (world && !scan_.partition.is_summary()) {
        add({is_init ? Kind::Init : Kind::Finalize, 0, *world}, CollectiveOp::Barrier);
    }
    if (is_init) {
        origins_.push_back({Dependency::Kind::Origin, stack_.mark(), {none<LocationId>, {}}});
        scan_.facts.working.from = stack_.call();
    }
}

// A file's records come at the start of its calls.
void CollectiveRecords::finish() {
    for (Collective& collective : collectives_) {
        if (collective.series.kind == Kind::File) {
            collective.end = scan_.calls.synchronising[collective.completion.call].leave;
        }
    }
    collectives_.shrink_to_fit();
}

}  // namespace waitscope::analysis
